"""Running a check on a case, up to its assertions. Nothing is decided here but by the listener."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from .checks import Check, Fault, Values
from .hypotheses import Inapplicable, current_listener, require
from .statements import FORMS, Form, Statement, is_true, settled


class Reading(NamedTuple):
    """Values under `informative`, `shown` and `counted` may be functions that give them."""

    forms: dict[Form, Any]  # an assertion, or the `Inapplicable` of a hypothesis of that form
    informative: dict[Form, list[Any]]
    shown: Any
    counted: Any

    def is_informative(self, form: Form) -> bool:
        return all(is_true(called(condition)) for condition in self.informative[form])


def read(
    check: Check, case: Values, fault: Fault | None = None, forms: Sequence[Form] = FORMS
) -> Reading:
    """Raises `Inapplicable` if the listener refuses a hypothesis that the forms share."""
    said = check.call(case, fault)
    statement = said if isinstance(said, Statement) else Statement(_listed(said))
    if statement.printed is statement.repaired is None:
        raise TypeError(f"{check.name} returned nothing to check")
    _require_given(statement)
    reading, listener = Reading({}, {}, statement.shown, statement.counted), current_listener()
    for form, stated in zip(FORMS, (statement.printed, statement.repaired)):
        if stated is not None and form in forms:
            listener.form, informative = form, [statement.informative]
            try:
                reading.forms[form] = _assertion(stated, informative)
            except Inapplicable as unmet:
                reading.forms[form] = unmet
            finally:
                listener.form = None
            reading.informative[form] = informative
    return reading


def _assertion(stated: Any, informative: list[Any]) -> Any:
    stated = called(stated)
    if isinstance(stated, Statement):
        if stated.printed is None or stated.repaired is not None:
            raise TypeError("a Statement within a form takes one assertion, as its first argument")
        _require_given(stated)
        informative.append(stated.informative)
        return _assertion(stated.printed, informative)
    return _listed(stated)


def _require_given(statement: Statement) -> None:
    for hypothesis, condition in statement.given.items():
        require(condition, hypothesis)


def _listed(assertion: Any) -> Any:
    """Run a generator now, as it may still state a hypothesis."""
    return settled(assertion) if isinstance(assertion, Iterator) else assertion


def called(value: Any) -> Any:
    """The value, or what it gives if it was left in a function."""
    return value() if callable(value) else value
