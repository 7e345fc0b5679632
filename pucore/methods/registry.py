"""Every method by name. Menus, help texts, the reference and the contract tests follow from it."""

from collections.abc import Mapping
from types import MappingProxyType

from pucore.methods.bagging import BaggingPUClassifier
from pucore.methods.clusters import ClusterClassifier
from pucore.methods.dist_pu import DistPUClassifier
from pucore.methods.elkan_noto import ElkanNotoClassifier
from pucore.methods.forest import ForestClassifier
from pucore.methods.lbe.linear import LBEClassifier
from pucore.methods.lbe.network import LBENetworkClassifier, PaperLBENetworkClassifier
from pucore.methods.lbe.paper import PaperLBEClassifier
from pucore.methods.lbe.reviewed import ReviewedLBEClassifier
from pucore.methods.ldce import LDCEClassifier
from pucore.methods.naive import NaiveClassifier
from pucore.methods.nnpu import NNPUClassifier
from pucore.methods.ntc import NTCClassifier
from pucore.methods.pglin import PGlinClassifier
from pucore.methods.pubn import PUbNClassifier, PUbNeClassifier
from pucore.methods.pue import NNPUeClassifier, UPUeClassifier
from pucore.methods.pusb import PUSBClassifier
from pucore.methods.pwe import PWEClassifier
from pucore.methods.registry_entry import Method
from pucore.methods.self_pu import SelfPUClassifier
from pucore.methods.upu import UPUClassifier
from pucore.methods.vpu import VPUClassifier

_UNIFORM = "Every positive has the same chance of a label."
_ORDER = "The likelier a row is to be positive, the likelier it is to be labeled."
_LOGISTIC_FACTORS = "The chance that a row is labeled is h(x)·η(x), and both are logistic."
_SMOOTH_FACTORS = "The chance that a row is labeled is h(x)·η(x), and both are smooth."
_LBE = (
    "Gong, Wang, Liu, Han, You, Yang and Tao (2022), Instance-Dependent Positive and Unlabeled "
    "Learning With Labeling Bias Estimation."
)
_NO_OVERLAP = "The classes hardly overlap, and every kind of positive has some labels."
_OVERLAP = (
    "The classes overlap. The model of η then learns h·η instead, so the weights cancel the "
    "difference between the classes."
)
_PUE = (
    "Wang, Chen, Guo and Wang (2023), PUe: Biased Positive-Unlabeled Learning Enhancement by "
    "Causal Inference."
)

_METHODS = [
    Method(
        name="naive",
        title="Naive",
        description="Logistic regression that treats every unlabeled row as negative.",
        assumption="There are no hidden positives.",
        fails_when="Many positives are unlabeled. It then learns which rows get a label, and not "
        "which are positive.",
        source="It is the usual baseline.",
        estimator=NaiveClassifier,
    ),
    Method(
        name="forest",
        title="Forest",
        description="A blend of trees and a logistic regression predicts which rows have a label, "
        "and ranks the rows by that. pucore advises it when you have only labels. Its predictions "
        "are for new rows: trees memorise their training rows, so rank those by the held-out "
        "scores in `hidden_chances_`.",
        assumption="Hidden positives resemble the labeled ones.",
        fails_when="One kind of positive hardly ever gets a label. That kind is then ranked among "
        "the negatives.",
        source="Breiman (2001), Random Forests; Geurts, Ernst and Wehenkel (2006), Extremely "
        "Randomized Trees. The blend is ours.",
        estimator=ForestClassifier,
        trees=True,
    ),
    Method(
        name="clusters",
        title="Clusters",
        description="Splits the rows into two clusters by k-means, and calls the one with the "
        "larger share of labels positive. If it does well, the problem hardly needed the labels.",
        assumption="The two largest clusters are the two classes.",
        fails_when="The rows cluster by something else, or not at all.",
        source="It is a simple baseline.",
        estimator=ClusterClassifier,
    ),
    Method(
        name="elkan-noto",
        title="Elkan–Noto",
        description="Predicts each row's chance of having a label, and divides that by one "
        "constant, a positive's chance of a label. This is the paper's second form, which then "
        "refits with weights on the unlabeled rows.",
        assumption=f"{_UNIFORM} The classes hardly overlap.",
        fails_when="Labeling is biased, or the classes overlap, which makes the constant too low.",
        source="Elkan and Noto (2008), Learning Classifiers from Only Positive and Unlabeled Data.",
        estimator=ElkanNotoClassifier,
    ),
    Method(
        name="bagging",
        title="Bagging PU",
        description="Averages many classifiers, each trained to tell the labeled rows from an "
        "equally large random sample of unlabeled ones. The average ranks the rows, but does not "
        "estimate h. If you give a class prior, it sets the threshold.",
        assumption=_UNIFORM,
        fails_when="Labeling is biased, or most unlabeled rows are positive and no prior is given.",
        source="Mordelet and Vert (2014), A Bagging SVM to Learn from Positive and Unlabeled "
        "Examples.",
        estimator=BaggingPUClassifier,
    ),
    Method(
        name="upu",
        title="uPU",
        description="Uses the class prior to estimate the supervised loss without any negatives, "
        "and minimises that. Its scores are not calibrated probabilities.",
        assumption=_UNIFORM,
        fails_when="Labeling is biased, the prior is wrong, or a flexible model drives the "
        "estimated loss below zero.",
        source="du Plessis, Niu and Sugiyama (2015), Convex Formulation for Learning from "
        "Positive and Unlabeled Data.",
        estimator=UPUClassifier,
        needs_prior=True,
    ),
    Method(
        name="nnpu",
        title="nnPU",
        description="Works like uPU, but reverses its gradient step whenever the estimated loss "
        "on the negatives falls below zero, which is a sign of overfitting. Its scores are not "
        "calibrated probabilities.",
        assumption=_UNIFORM,
        fails_when="The labeled positives are unlike the hidden ones, or the prior is wrong.",
        source="Kiryo, Niu, du Plessis and Sugiyama (2017), Positive-Unlabeled Learning with "
        "Non-Negative Risk Estimator.",
        estimator=NNPUClassifier,
        needs_prior=True,
    ),
    Method(
        name="ldce",
        title="LDCE",
        description="Minimises a bound on the hinge loss, in which the unknown classes enter only "
        "through one mean vector (the centroid). The published estimate of that is biased, so "
        "ours corrects it and keeps the original as an option. We reconstructed the method "
        "without the paper's text.",
        assumption=f"{_UNIFORM} The boundary is linear.",
        fails_when="Labeling bias moves the mean of the labeled rows, or the prior is wrong.",
        source="Gong, Shi, Liu, Zhang, Yang and Tao (2021), Loss Decomposition and Centroid "
        "Estimation for Positive and Unlabeled Learning.",
        estimator=LDCEClassifier,
        needs_prior=True,
    ),
    Method(
        name="pusb",
        title="PUSB",
        description="Ranks the rows by how much they resemble the labeled ones, and calls the "
        "highest positive, as many as the class prior implies. Its scores are not calibrated "
        "probabilities.",
        assumption=_ORDER,
        fails_when="Labeling depends on something other than the chance of being positive, or the "
        "prior is wrong.",
        source="Kato, Teshima and Honda (2019), Learning from Positive and Unlabeled Data with a "
        "Selection Bias.",
        estimator=PUSBClassifier,
        needs_prior=True,
    ),
    Method(
        name="ntc",
        title="NTC",
        description="Ranks the rows as the naive classifier does, but chooses the threshold that "
        "maximises mutual information on the unlabeled rows (NTC-τMI). That threshold is near the "
        "middle of their scores.",
        assumption=_ORDER,
        fails_when="Labeling depends on something other than the chance of being positive, or the "
        "share of positives among the unlabeled rows is far from a half.",
        source="Teisseyre, Martens, Bekker and Davis (2025), at AISTATS.",
        estimator=NTCClassifier,
    ),
    Method(
        name="pglin",
        title="PGlin",
        description="Predicts each row's chance of having a label by logistic regression. That "
        "chance is h·η, and a square root recovers both factors.",
        assumption="η is a multiple of h, and some row is surely positive.",
        fails_when="Labeling is uniform, or depends on something other than the chance of being "
        "positive.",
        source="Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022), Recovering the "
        "Propensity Score from Biased Positive Unlabeled Data.",
        estimator=PGlinClassifier,
    ),
    Method(
        name="pwe",
        title="PWE",
        description="Estimates η by expectation maximisation (SAR-EM), then refits with each "
        "labeled row counted as 1/η positives. Our version scales those counts to sum to the "
        "number of positives that the first step estimated. It also answers to the name "
        "`sar-em`.",
        assumption="h and η are logistic, and every positive has some chance of a label.",
        fails_when="Some positives have almost no chance of a label, or h and η trade places.",
        source="Bekker, Robberechts and Davis (2019), Beyond the Selected Completely At Random "
        "Assumption for Learning from Positive and Unlabeled Data.",
        estimator=PWEClassifier,
    ),
    Method(
        name="lbe-lf",
        title="LBE-LF",
        description="Learns the classifier h and the labeling bias η together, as two logistic "
        "functions. It is not the paper's Algorithm 1: many answers can fit the same labels, so "
        "it adds three assumptions, and reports which one decided the fit.",
        assumption=f"{_LOGISTIC_FACTORS} Unless the data or your knowledge contradict it, "
        "labeling is nearly uniform, a gap separates the classes, and about half of the positives "
        "have a label.",
        fails_when="The true boundary is curved, or the classes overlap. With overlap, nothing "
        "shows where the boundary lies, or which factor is h and which is η.",
        source=_LBE,
        estimator=LBEClassifier,
    ),
    Method(
        name="lbe-mlp",
        title="LBE-MLP",
        description="Learns h and η together, as two small networks, starting from the LBE-LF "
        "fit. If the labels depend on three columns or fewer, it also uses clustering (HDBSCAN), "
        "which is how it finds curved classes such as the moons and the circles.",
        assumption=f"{_SMOOTH_FACTORS} A dense cluster has one class.",
        fails_when="Labels are few, or a whole region of positives has none.",
        source=_LBE,
        estimator=LBENetworkClassifier,
    ),
    Method(
        name="lbe-review",
        title="LBE-Review",
        description="Trees predict which rows have a label. A review, which gives the true class "
        "of a random sample of unlabeled rows, then turns those predictions into h, η and "
        "calibrated probabilities. Without a review, it only ranks the rows.",
        assumption="The verdicts are right, and the checked rows were drawn at random.",
        fails_when="The review finds hardly any hidden positive, or who gets a label depends on "
        "the columns in a way that is far from logistic.",
        source="The method is ours. It adds a second phase of sampling to the likelihood of Gong "
        "et al. (2022).",
        estimator=ReviewedLBEClassifier,
        trees=True,
    ),
    Method(
        name="lbe-lf-paper",
        title="LBE-LF (as published)",
        description="This is the paper's Algorithm 1 with logistic h and η, and nothing added. It "
        "runs expectation maximisation with Adam, starting from the naive classifier.",
        assumption=_LOGISTIC_FACTORS,
        fails_when="Its single start leads to a poor optimum, or h and η trade places.",
        source=_LBE,
        estimator=PaperLBEClassifier,
    ),
    Method(
        name="lbe-mlp-paper",
        title="LBE-MLP (as published)",
        description="This is the paper's Algorithm 1 with one network for h and one for η, and "
        "nothing added.",
        assumption=_SMOOTH_FACTORS,
        fails_when="h stays close to the naive classifier that it starts from, and so predicts "
        "which rows get a label.",
        source=_LBE,
        estimator=PaperLBENetworkClassifier,
    ),
    Method(
        name="upue",
        title="uPUe",
        description="Works like uPU, but weights each labeled row by 1/η, which a separate "
        "network estimates first. We reconstructed it from the paper's supplement.",
        assumption=_NO_OVERLAP,
        fails_when=f"{_OVERLAP} Like uPU, it can also overfit.",
        source=_PUE,
        estimator=UPUeClassifier,
        needs_prior=True,
    ),
    Method(
        name="nnpue",
        title="nnPUe",
        description="Works like nnPU, but weights each labeled row by 1/η, which a separate "
        "network estimates first. We reconstructed it from the paper's supplement.",
        assumption=_NO_OVERLAP,
        fails_when=_OVERLAP,
        source=_PUE,
        estimator=NNPUeClassifier,
        needs_prior=True,
    ),
    Method(
        name="pubn",
        title="PUbN",
        description="Also learns from labeled negatives, even if they cover only some kinds of "
        "negative. It treats the rows that resemble no labeled row as the other kinds. It works "
        "without labeled negatives too.",
        assumption=f"{_UNIFORM} The labeled negatives may be biased.",
        fails_when="The labeling of the positives is biased. Kinds of positive that have no "
        "labels are then treated as negatives.",
        source="Hsieh, Niu and Sugiyama (2019), Classification from Positive, Unlabeled and Biased "
        "Negative Data.",
        estimator=PUbNClassifier,
        needs_prior=True,
    ),
    Method(
        name="pubne",
        title="PUbNe",
        description="Works like PUbN, but weights each labeled positive and negative by the "
        "inverse of its chance of a label. This is a reconstruction: we chose to model that "
        "chance separately for the negatives, and to weight both of PUbN's steps.",
        assumption=_NO_OVERLAP,
        fails_when=_OVERLAP,
        source=_PUE,
        estimator=PUbNeClassifier,
        needs_prior=True,
    ),
    Method(
        name="vpu",
        title="VPU",
        description="Trains a network on a variational loss that needs no class prior, with a "
        "mixup term against overfitting, and scales its output so that the largest is 1. The "
        "losses are those of the authors' code; the optimiser and its schedule are ours.",
        assumption=f"{_UNIFORM} Some rows are sure to be positive.",
        fails_when="Labeling is biased, since it then learns h·η and not h.",
        source="Chen, Liu, Wang, Zhao and Wu (2020), A Variational Approach for Learning from "
        "Positive and Unlabeled Data.",
        estimator=VPUClassifier,
    ),
    Method(
        name="dist-pu",
        title="Dist-PU",
        description="Trains a network whose mean prediction is 1 on the labeled rows and the prior "
        "on all rows, then sharpens it with entropy and mixup. The losses and their weights are "
        "those of the authors' code; the step size and the number of epochs are ours.",
        assumption=_UNIFORM,
        fails_when="The prior is wrong, since the share called positive follows it; or labeling is "
        "biased.",
        source="Zhao, Xu, Jiang, Wen and Huang (2022), Dist-PU: Positive-Unlabeled Learning from a "
        "Label Distribution Perspective.",
        estimator=DistPUClassifier,
        needs_prior=True,
    ),
    Method(
        name="self-pu",
        title="Self-PU",
        description="Trains two nnPU networks, which gradually treat their most confident "
        "predictions as labels, reweight the other rows, and learn from each other. This is a "
        "reconstruction: where the authors use true or test labels, we use held-out PU rows.",
        assumption=_UNIFORM,
        fails_when="Labeling is biased, since it then reinforces its early mistakes.",
        source="Chen, Chen, Chen, Yuan, Gong, Chen and Wang (2020), Self-PU: Self Boosted and "
        "Calibrated Positive-Unlabeled Training.",
        estimator=SelfPUClassifier,
        needs_prior=True,
    ),
]

ALIASES: Mapping[str, str] = {"sar-em": "pwe"}
METHODS: Mapping[str, Method] = MappingProxyType({method.name: method for method in _METHODS})
