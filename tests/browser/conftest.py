from playwright.async_api import expect

expect.set_options(timeout=60_000)
