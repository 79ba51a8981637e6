"""The shop's dates and money. A test keeps these figures equal to the ones on the policy pages."""

import calendar
from datetime import date, timedelta

TODAY = date(2026, 4, 15)  # fixed, so that the lessons do not age; no public holiday falls near it
WITHDRAWAL_DAYS = 7
DEFECT_MONTHS = 3
DEFECT_DISCOVERY_DAYS = 30
REFUND_BUSINESS_DAYS = 3
RETURN_SHIPPING = 3000
EXCHANGE_SHIPPING = 6000


def withdrawal_deadline(delivered: date) -> date:
    return delivered + timedelta(days=WITHDRAWAL_DAYS)


def defect_deadline(delivered: date) -> date:
    year, month = divmod(delivered.year * 12 + delivered.month - 1 + DEFECT_MONTHS, 12)
    return date(year, month + 1, min(delivered.day, calendar.monthrange(year, month + 1)[1]))


def refund_deadline(returned: date) -> date:
    day, left = returned, REFUND_BUSINESS_DAYS
    while left:
        day += timedelta(days=1)
        left -= day.weekday() < 5
    return day
