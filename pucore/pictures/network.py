"""A pretrained model that gives each picture a vector. It needs the ``pictures`` extra."""

import hashlib
import inspect
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_count

# It is small, has a free licence, and was trained without labels, so it favours no set of classes.
DEFAULT_MODEL = "facebook/dinov2-small"
# The digest of its weights. Its pictures are always stretched, as saved models and reviews expect.
_DEFAULT_WEIGHTS = "f3b40c6fa806"
_NO_EXTRA = "Pictures need transformers, av and pillow-heif. Install pucore's `pictures` extra."
_SPARE_WEIGHTS = r"pooler\.|mask_token|num_batches_tracked"  # the vectors are right without them
_MOST_ASPECT_RATIO = 100  # a thinner picture would fill the memory when its short side is enlarged


class PictureModel:
    """``name`` is a model's name on the Hugging Face hub, or a folder that holds one.

    Pictures get the model's own preprocessing. A ``size`` replaces its resizing and cropping: they
    are stretched to that many pixels a side. A model that is not on this machine is downloaded only
    if ``announce`` is given to say so. ``identity`` names the weights and the resizing, and so
    tells whether two tables' vectors can be compared.
    """

    def __init__(
        self,
        name: str = DEFAULT_MODEL,
        size: int | None = None,
        device: str = "cpu",
        announce: Callable[[str], object] | None = None,
    ) -> None:
        try:
            import av  # noqa: F401
            import pillow_heif  # noqa: F401
            import torch
            import transformers
        except ImportError as error:
            raise InputError(_NO_EXTRA) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        network, untrained, self._processor = _loaded(name, announce)
        self._network = getattr(network, "vision_model", network).eval()
        self._pooled = not any("pooler.dense" in weight for weight in untrained)
        weights = hashlib.sha256()
        for key, weight in sorted(network.state_dict().items()):
            weights.update(b"" if key in untrained else weight.numpy().tobytes())
        digest = weights.hexdigest()[:12]
        usual = 224 if digest == _DEFAULT_WEIGHTS else None
        self._square = usual if size is None else check_count("The size", size, 16)
        if usual:  # rescale and normalise in one step, whose rounding stored reviews depend on
            self._processor.do_rescale = False
            for part in ("image_mean", "image_std"):
                scaled = 255 * np.float32(getattr(self._processor, part))
                setattr(self._processor, part, scaled.tolist())
        self.decoded_size = self._square or 1024  # a larger picture may be reduced to this first
        accepted = inspect.signature(self._network.forward).parameters
        self._options = {key: True for key in accepted if key == "interpolate_pos_encoding"}
        # Half precision is twice as quick on a processor that has it, and far slower on another.
        offers: Any = getattr(torch.cpu, "get_capabilities", dict)  # older versions cannot tell
        quick = device == "cpu" and offers().get("avx512_bf16")
        try:
            self._network.to(device, torch.bfloat16 if quick else torch.float32)
            wide, tall = (self.prepare(Image.new("RGB", shape)) for shape in ((9, 6), (6, 9)))
            self(np.stack([wide, tall]))
        except Exception as error:  # each architecture has its own ways to fail
            raise InputError(
                f"{name} cannot embed pictures on {device} ({error}). Choose another model, size "
                "or device."
            ) from error
        resizing = "" if usual else ", stretched" if size else ", own resizing"
        self.identity = f"{Path(name).name} ({digest}, {wide.shape[-1]} pixels{resizing})"

    def prepare(self, image: Image.Image) -> Array:
        """An RGB picture as the model takes it: colour, row, column."""
        if self._square:
            image = image.resize((self._square,) * 2, Image.Resampling.BICUBIC, reducing_gap=3)
        elif max(image.size) > _MOST_ASPECT_RATIO * min(image.size):
            raise InputError(f"it is over {_MOST_ASPECT_RATIO} times as long as it is wide")
        else:
            image = image.reduce(max(min(image.size) // self.decoded_size, 1))
        options = {"do_resize": False, "do_center_crop": False} if self._square else {}
        return np.array(self._processor(image, **options)["pixel_values"][0], np.float32)

    def __call__(self, pixels: Array) -> Array:
        """A vector for each of some prepared pictures."""
        import torch

        values = torch.from_numpy(pixels).to(next(self._network.parameters()))
        config, options = self._network.config, dict[str, Any](self._options)
        if config.model_type == "vit_mae":  # it would hide most patches, and shuffle the others
            config.mask_ratio, patches = 0.0, (pixels.shape[-1] // config.patch_size) ** 2
            options["noise"] = torch.arange(patches).expand(len(pixels), -1)
        with torch.inference_mode():
            found = self._network(pixel_values=values, **options)
        return self._pool(found, config.model_type).flatten(1).float().cpu().numpy()

    def _pool(self, found: Any, architecture: str) -> Any:
        """The pooled output, or else what the architecture's own classifier reads."""
        if self._pooled and "pooler_output" in found:
            return found.pooler_output
        if architecture in ("vit", "deit", "vit_mae", "vit_msn"):
            return found.last_hidden_state[:, 0]
        if "cls_token_value" in found:
            return found.cls_token_value
        if architecture in ("cvt", "poolformer"):
            return found.last_hidden_state.mean((2, 3))
        raise ValueError("it has no pooled output")


def _loaded(name: str, announce: Callable[[str], object] | None) -> tuple[Any, set[str], Any]:
    """The network, the names of its weights that the files lack, and its image processor."""
    from huggingface_hub import constants
    from transformers import AutoImageProcessor, AutoModel

    # Even for files at hand, the hub's telemetry makes a request. Its environment variable is read
    # only on import, which may have happened already.
    constants.HF_HUB_DISABLE_TELEMETRY = True

    def load(**where: Any) -> tuple[Any, set[str], Any]:
        where["trust_remote_code"] = False
        processor = AutoImageProcessor.from_pretrained(name, backend="pil", **where)
        network, report = AutoModel.from_pretrained(
            name, dtype="float32", output_loading_info=True, **where
        )
        untrained = set(report["missing_keys"])
        if needed := [key for key in untrained if not re.search(_SPARE_WEIGHTS, key)]:
            raise InputError(f"{name} lacks weights such as {min(needed)}. Choose another model.")
        return network, untrained, processor

    try:
        try:
            return load(local_files_only=True)
        except OSError:
            if Path(name).exists():
                raise
            if announce is None:
                raise InputError(
                    f"The model {name} is not on this machine, and only `pucore embed` downloads. "
                    "Run that once, on any folder of pictures."
                ) from None
        announce(f"Downloading the model {name} from the Hugging Face hub.")
        return load()
    except InputError:
        raise
    except Exception as error:  # the hub, the files and the model each have their own errors
        if isinstance(error, ImportError) or "dependencies: torchvision" in str(error):
            raise InputError(
                f"{name} needs a library that pucore does not install, such as timm or "
                f"torchvision. Choose a model that transformers runs alone, like {DEFAULT_MODEL}."
            ) from error
        raise InputError(
            f"Cannot load {name} as a model for pictures ({str(error).split('. ')[0]}). "
            "Check its name and the connection, or give a folder that holds the model."
        ) from error
