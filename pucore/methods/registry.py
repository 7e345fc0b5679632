"""Every method by name. Menus, help texts, the reference and the contract tests follow from it."""

from collections.abc import Mapping
from types import MappingProxyType

from pucore.methods.bagging import BaggingPUClassifier
from pucore.methods.clusters import ClusterClassifier
from pucore.methods.elkan_noto import ElkanNotoClassifier
from pucore.methods.forest import ForestClassifier
from pucore.methods.lbe import (
    LBEClassifier,
    LBENetworkClassifier,
    PaperLBEClassifier,
    PaperLBENetworkClassifier,
    ReviewedLBEClassifier,
)
from pucore.methods.ldce import LDCEClassifier
from pucore.methods.naive import NaiveClassifier
from pucore.methods.nnpu import NNPUClassifier
from pucore.methods.ntc import NTCClassifier
from pucore.methods.pglin import PGlinClassifier
from pucore.methods.pubn import PUbNClassifier, PUbNeClassifier
from pucore.methods.pue import NNPUeClassifier, UPUeClassifier
from pucore.methods.pusb import PUSBClassifier
from pucore.methods.pwe import PWEClassifier
from pucore.methods.record import Method
from pucore.methods.self_pu import SelfPUClassifier
from pucore.methods.upu import UPUClassifier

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
    "The classes overlap: the propensity model learns h·η, so the weights erase the class signal."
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
        fails_when="Many positives are unlabeled: it learns who gets a label, not who is positive.",
        source="The usual point of comparison.",
        estimator=NaiveClassifier,
    ),
    Method(
        name="forest",
        title="Forest",
        description="Trees, blended with a line, learn who gets a label and rank the rows by that. "
        "Each training row is scored by trees that did not see it.",
        assumption="Hidden positives resemble the labeled ones.",
        fails_when="A kind of positive hardly ever gets a label: it is ranked with the negatives.",
        source="Breiman (2001), Random Forests; Geurts, Ernst and Wehenkel (2006), Extremely "
        "Randomized Trees. The blend is ours.",
        estimator=ForestClassifier,
        trees=True,
    ),
    Method(
        name="clusters",
        title="Clusters",
        description="Splits the rows in two by 2-means, and calls the cluster with the larger "
        "share of labels positive. Where it does well, the labels were hardly needed.",
        assumption="The two largest clusters are the two classes.",
        fails_when="The rows cluster by something else, or not at all.",
        source="A baseline.",
        estimator=ClusterClassifier,
    ),
    Method(
        name="elkan-noto",
        title="Elkan–Noto",
        description="Learns who gets a label, then corrects that by one constant, the chance of a "
        "label. This is the paper's second form, which refits with reweighted unlabeled rows.",
        assumption=f"{_UNIFORM} The classes hardly overlap.",
        fails_when="Labeling is biased, or the classes overlap, which makes the constant too low.",
        source="Elkan and Noto (2008), Learning Classifiers from Only Positive and Unlabeled Data.",
        estimator=ElkanNotoClassifier,
    ),
    Method(
        name="bagging",
        title="Bagging PU",
        description="Averages many classifiers, each trained on the labeled rows against an equal "
        "random draw of unlabeled ones. The average ranks rows but is not h; a class prior, if "
        "given, sets the threshold.",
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
        description="uPU that steps back whenever its estimate of the negatives' loss falls below "
        "zero. Its scores are not calibrated probabilities.",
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
        description="A hinge-loss classifier that needs only the centroid of the unlabeled rows. "
        "This is a corrected form, reconstructed without the paper's text: the published centroid "
        "is biased, and remains an option.",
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
        description="Ranks rows by how much they resemble the labeled ones, and calls the top "
        "share positive, as many as the class prior says. Its scores are not calibrated.",
        assumption=_ORDER,
        fails_when="Labeling follows something other than the class, or the prior is wrong.",
        source="Kato, Teshima and Honda (2019), Learning from Positive and Unlabeled Data with a "
        "Selection Bias.",
        estimator=PUSBClassifier,
        needs_prior=True,
    ),
    Method(
        name="ntc",
        title="NTC",
        description="Ranks rows as the naive classifier does, and moves its threshold to where a "
        "split of the unlabeled rows' scores tells most about them (NTC-τMI). That is near their "
        "middle.",
        assumption=_ORDER,
        fails_when="Labeling follows something other than the class, or far from half of the "
        "unlabeled rows are positive.",
        source="Teisseyre, Martens, Bekker and Davis (2025), at AISTATS.",
        estimator=NTCClassifier,
    ),
    Method(
        name="pglin",
        title="PGlin",
        description="Learns who gets a label by logistic regression, and splits that chance into h "
        "and η by a square root.",
        assumption="η is a multiple of h, and some row is surely positive.",
        fails_when="Labeling is uniform, or follows something other than the class.",
        source="Gerych, Hartvigsen, Buquicchio, Agu and Rundensteiner (2022), Recovering the "
        "Propensity Score from Biased Positive Unlabeled Data.",
        estimator=PGlinClassifier,
    ),
    Method(
        name="pwe",
        title="PWE",
        description="Estimates η by EM (SAR-EM), then counts each labeled row as 1/η positives. "
        "Ours scales those counts to the number of positives that EM found.",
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
        "functions. The labels leave much open, so it adds three assumptions to the published "
        "method, and says which one a fit rests on.",
        assumption=f"{_LOGISTIC_FACTORS} Until data or knowledge say otherwise: labeling is "
        "nearly uniform, the classes part at a gap in the data, and about half of the positives "
        "have a label.",
        fails_when="The boundary is curved, or the classes overlap, so that nothing marks where "
        "they part or says which factor is h.",
        source=_LBE,
        estimator=LBEClassifier,
    ),
    Method(
        name="lbe-mlp",
        title="LBE-MLP",
        description="Learns h and η together, as two small networks. It starts from LBE-LF. Where "
        "the labels follow three columns or fewer it also leans on clustering (HDBSCAN), which is "
        "what finds the moons and the circles.",
        assumption=f"{_SMOOTH_FACTORS} A dense cluster has one class.",
        fails_when="Labels are few, or a whole region of positives has none.",
        source=_LBE,
        estimator=LBENetworkClassifier,
        network=True,
    ),
    Method(
        name="lbe-review",
        title="LBE-Review",
        description="Trees learn who gets a label, and the verdicts on a random sample of "
        "unlabeled rows turn that into h, η and chances that come true. With no review it only "
        "ranks.",
        assumption="The verdicts are right, and the checked rows were drawn at random.",
        fails_when="The review finds hardly any hidden positive, or who gets a label depends on "
        "the columns in a way that is far from logistic.",
        source="Ours: the likelihood of Gong et al. (2022), with a second phase of sampling.",
        estimator=ReviewedLBEClassifier,
        trees=True,
    ),
    Method(
        name="lbe-lf-paper",
        title="LBE-LF (as published)",
        description="The paper's Algorithm 1 with logistic h and η, and nothing added: EM with "
        "Adam, starting from the naive classifier.",
        assumption=_LOGISTIC_FACTORS,
        fails_when="Its single start leads to a poor optimum, or h and η trade places.",
        source=_LBE,
        estimator=PaperLBEClassifier,
    ),
    Method(
        name="lbe-mlp-paper",
        title="LBE-MLP (as published)",
        description="The paper's Algorithm 1 with a network for each of h and η, and nothing "
        "added.",
        assumption=_SMOOTH_FACTORS,
        fails_when="h stays near its naive start, having learned who gets a label.",
        source=_LBE,
        estimator=PaperLBENetworkClassifier,
        network=True,
    ),
    Method(
        name="upue",
        title="uPUe",
        description="uPU with each labeled row weighted by the inverse of its propensity, which a "
        "first network estimates. A reconstruction from the paper's supplement.",
        assumption=_NO_OVERLAP,
        fails_when=f"{_OVERLAP} Like uPU, it can also overfit.",
        source=_PUE,
        estimator=UPUeClassifier,
        needs_prior=True,
        network=True,
    ),
    Method(
        name="nnpue",
        title="nnPUe",
        description="nnPU with each labeled row weighted by the inverse of its propensity, which a "
        "first network estimates. A reconstruction from the paper's supplement.",
        assumption=_NO_OVERLAP,
        fails_when=_OVERLAP,
        source=_PUE,
        estimator=NNPUeClassifier,
        needs_prior=True,
        network=True,
    ),
    Method(
        name="pubn",
        title="PUbN",
        description="Also learns from labeled negatives, which may be of only some kinds. It finds "
        "the rows that no label resembles, and takes them for the other negatives. It works with "
        "no negatives too.",
        assumption=f"{_UNIFORM} The labeled negatives may be biased.",
        fails_when="The positives' labels are biased: the kinds without labels become negatives.",
        source="Hsieh, Niu and Sugiyama (2019), Classification from Positive, Unlabeled and Biased "
        "Negative Data.",
        estimator=PUbNClassifier,
        needs_prior=True,
        network=True,
    ),
    Method(
        name="pubne",
        title="PUbNe",
        description="PUbN with the labeled positives and negatives weighted by inverse "
        "propensities. A reconstruction: giving the negatives a propensity model of their own, and "
        "weighting both of PUbN's steps, are our choices.",
        assumption=_NO_OVERLAP,
        fails_when=_OVERLAP,
        source=_PUE,
        estimator=PUbNeClassifier,
        needs_prior=True,
        network=True,
    ),
    Method(
        name="self-pu",
        title="Self-PU",
        description="Two nnPU networks that come to trust their surest rows, reweight the rest and "
        "learn from each other. A reconstruction: where the authors use true or test labels, ours "
        "uses held-out PU rows.",
        assumption=_UNIFORM,
        fails_when="Labeling is biased, since it then reinforces its early mistakes.",
        source="Chen, Chen, Chen, Yuan, Gong, Chen and Wang (2020), Self-PU: Self Boosted and "
        "Calibrated Positive-Unlabeled Training.",
        estimator=SelfPUClassifier,
        needs_prior=True,
        network=True,
    ),
]

METHODS: Mapping[str, Method] = MappingProxyType({method.name: method for method in _METHODS})
