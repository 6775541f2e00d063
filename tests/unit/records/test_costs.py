import pytest

from reasoning_consensus import InputError
from reasoning_consensus.records.costs import Budget, money


@pytest.mark.parametrize("written", ["2.50USD", "$2.5", " 2.50 usd", "USD 2.50", "2.5$"])
def test_money_is_written_with_its_unit(written):
    assert Budget.read(written) == (2.5, "dollars")


@pytest.mark.parametrize("written", ["2.50", ".50", "", "5 EUR", "1,000", "0", "$0", -3, "nanUSD"])
def test_an_unclear_or_empty_budget_is_refused(written):
    with pytest.raises(InputError, match=r"Write tokens like|Give more than 0"):
        Budget.read(written)


def test_small_sums_keep_two_figures():
    sums = [0, 0.0000031, 0.0123, 0.05, 0.0999, 1234.5]

    assert [*map(money, sums)] == ["$0.00", "$0.0000031", "$0.012", "$0.05", "$0.10", "$1,234.50"]
