"""A pretrained model that gives each picture a vector. It needs the ``pictures`` extra."""

import hashlib
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from pucore._core.arrays import Array
from pucore._core.errors import InputError, check_count

# It is small, has a free licence, and was trained without labels, so it favours no set of classes.
DEFAULT_MODEL = "facebook/dinov2-small"
_USUAL_SIZE = 224
_NO_EXTRA = "Pictures need transformers, av and torch. Install pucore's `pictures` extra."


class PictureModel:
    """``name`` is a model's name on the Hugging Face hub, or a folder that holds one.

    Pictures are stretched to ``size`` pixels a side, by default the model's own. A model that is
    not at hand is downloaded only if there is an ``announce`` to tell first. ``identity`` names the
    weights and the size, and so tells whether two tables' vectors can be compared.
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
            import torch
            import transformers
        except ImportError as error:
            raise InputError(_NO_EXTRA) from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        network, untrained, settings = _loaded(name, announce)
        self._network = getattr(network, "vision_model", network).eval()
        self._pooled = not any("pooler" in weight for weight in untrained)
        own = settings.get("crop_size") or settings.get("size") or _USUAL_SIZE
        own = min(own.values()) if isinstance(own, dict) else own
        self.size = own if size is None else check_count("The size", size, 16)
        weights = hashlib.sha256()
        for key, weight in sorted(network.state_dict().items()):
            weights.update(b"" if key in untrained else weight.numpy().tobytes())
        self.identity = f"{Path(name).name} ({weights.hexdigest()[:12]}, {self.size} pixels)"
        self._mean, self._spread = (
            255 * torch.tensor(settings.get(part, 0.5)).reshape(-1, 1, 1)
            for part in ("image_mean", "image_std")
        )
        stretches = (
            "interpolate_pos_encoding" in inspect.signature(self._network.forward).parameters
        )
        self._options = {"interpolate_pos_encoding": True} if stretches else {}
        # Half precision is twice as quick on a processor that has it, and far slower on another.
        offers: Any = getattr(torch.cpu, "get_capabilities", dict)  # older versions cannot tell
        quick = device == "cpu" and offers().get("avx512_bf16")
        try:
            self._network.to(device, torch.bfloat16 if quick else torch.float32)
            self.length = self(np.zeros((1, self.size, self.size, 3), np.uint8)).shape[1]
        except (AssertionError, RuntimeError, TypeError, ValueError) as error:
            raise InputError(
                f"{name} cannot take pictures of {self.size} pixels on {device} ({error}). Choose "
                "another model, size or device."
            ) from error

    def __call__(self, pixels: Array) -> Array:
        """A vector for each of some RGB pictures, given as bytes: picture, row, column, colour."""
        import torch

        scaled = (torch.from_numpy(pixels).permute(0, 3, 1, 2) - self._mean) / self._spread
        with torch.inference_mode():
            found = self._network(
                pixel_values=scaled.to(next(self._network.parameters())), **self._options
            )
        pooled = found.get("pooler_output") if self._pooled else None
        vectors = found.last_hidden_state[:, 0] if pooled is None else pooled
        return vectors.flatten(1).float().cpu().numpy()


def _loaded(name: str, announce: Callable[[str], object] | None) -> tuple[Any, set[str], Any]:
    """The network, the names of its weights that the files lack, and its settings for pictures."""
    from huggingface_hub import constants
    from transformers import AutoModel, ImageProcessingMixin

    # Even for files at hand, the hub's telemetry makes a request. Its environment variable is read
    # only on import, which may have happened already.
    constants.HF_HUB_DISABLE_TELEMETRY = True

    def load(**where: Any) -> tuple[Any, set[str], Any]:
        settings = ImageProcessingMixin.get_image_processor_dict(name, **where)[0]
        safely = {"trust_remote_code": False, "dtype": "float32", "output_loading_info": True}
        network, report = AutoModel.from_pretrained(name, **safely, **where)
        return network, set(report["missing_keys"]), settings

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
        raise InputError(
            f"Cannot load {name} as a model for pictures ({str(error).split('. ')[0]}). "
            "Check its name and the connection, or give a folder that holds the model."
        ) from error
