"""What the holder of each API key has spent."""

from reasoning_consensus.errors import OverLimitError
from reasoning_consensus.records.costs import Budget, Usage, total
from reasoning_consensus.records.terms import Payer
from reasoning_consensus.store.database import Database, Transaction


def read_spending(tx: Transaction) -> dict[str, Usage]:
    return {name: Usage(**usage) for name, usage in tx.run("read_payers")}


def open_payer(tx: Transaction, payer: Payer) -> None:
    """Before work that the payer is to be charged for. Raises OverLimitError."""
    spent = read_spending(tx).get(payer.name)
    if spent is None:
        tx.run("open_payer", name=payer.name)
    elif payer.limit and Budget.read(payer.limit).left_after(spent) <= 0:
        raise OverLimitError(f"No model was asked, since {payer.refusal}.")


def charge(db: Database, name: str, usage: Usage) -> Usage:
    """Returns all that the payer has spent."""
    rows = db.execute("charge_payer", name=name, **usage.model_dump())
    return total(Usage(**row["usage"]) for row in rows)
