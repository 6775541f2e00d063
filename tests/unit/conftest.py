def pytest_runtest_setup(item):
    needed = {"server", "llm", "llama"}.intersection(item.fixturenames)
    assert not needed, f"A test that needs {needed} belongs in another folder of tests/."
