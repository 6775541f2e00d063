from tests.support.audit_page import page  # noqa: F401
from tests.support.chromium import chromium  # noqa: F401
