"""Opening a saved file of any kind. Each kind imports only what it needs."""

from typing import Any

from diav.core.errors import located
from diav.formats.document import any_document, checked
from diav.formats.files import FilePath, source_name
from diav.formats.text import read_text


def load(path: FilePath) -> Any:
    """Open what a `save` method or a command's `--save` wrote.

    Returns:
        A fitted classifier or concept former, a `Theory`, a `Rincon` or `Patterns`.
    """
    with located(source_name(path)):
        text = read_text(path)
        document = any_document(text)
        match document["kind"]:
            case "concepts":
                from diav.estimators import formation
                from diav.formation.saved import KIND, VERSION

                return formation.restored(checked(document, KIND, VERSION))
            case "theory":
                from diav.logic.theory import Theory

                return Theory.parse(text)
            case "intermediate concepts":
                from diav.logic.rincon import Rincon

                return Rincon.load(path)
            case "substructures":
                from diav.graphs.patterns import read_patterns

                return read_patterns(path)
        from diav.estimators import base
        from diav.formats.model import model_in

        return base.restored(model_in(document))
