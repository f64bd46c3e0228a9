"""Headless Chromium and Firefox, which reach no network, and a report in either."""

import io
import os
import shutil
from base64 import b64decode
from pathlib import Path

import pypdf
from selenium import webdriver
from selenium.webdriver.common.by import By
from selenium.webdriver.remote.webdriver import WebDriver
from selenium.webdriver.remote.webelement import WebElement
from selenium.webdriver.support.wait import WebDriverWait

from tests.workflow.harness import require

QUIET = "background-networking", "component-update", "sync", "quic", "gpu"


def _find(*names: str) -> str:
    path = next(filter(None, map(shutil.which, names)), "")
    require(path, names[0])
    return path


def chromium(downloads: Path) -> WebDriver:
    options = webdriver.ChromeOptions()
    options.binary_location = _find("chromium", "chromium-browser")
    flags = ["--headless", "--no-first-run", "--host-resolver-rules=MAP * ~NOTFOUND"]
    flags += [f"--disable-{what}" for what in QUIET] + ["--no-sandbox"] * (os.geteuid() == 0)
    for flag in flags:
        options.add_argument(flag)
    options.add_experimental_option("prefs", {"download.default_directory": str(downloads)})
    return webdriver.Chrome(options, webdriver.ChromeService(_find("chromedriver")))


def firefox(downloads: Path) -> WebDriver:
    options = webdriver.FirefoxOptions()
    options.binary_location = _find("firefox-esr", "firefox")
    options.add_argument("--headless")
    options.set_preference("network.dns.disabled", True)
    options.set_preference("browser.download.folderList", 2)
    options.set_preference("browser.download.dir", str(downloads))
    options.set_preference("browser.download.alwaysOpenPanel", False)
    options.set_preference("browser.download.viewableInternally.enabledTypes", "")
    return webdriver.Firefox(options, webdriver.FirefoxService(_find("geckodriver")))


class Page:
    """A freshly opened report. `errors` has those that its scripts raised since it loaded."""

    def __init__(self, driver: WebDriver, path: Path) -> None:
        self.driver = driver
        driver.get("about:blank")  # Opening the same file again would keep its history's state.
        driver.get(path.as_uri())
        driver.execute_script("errors = []; addEventListener('error', e => errors.push(e.message))")
        assert self.all("html.scripted")

    @property
    def errors(self) -> list[str]:
        return self.driver.execute_script("return window.errors ?? []")

    @property
    def focused(self) -> WebElement:
        return self.driver.switch_to.active_element

    def one(self, selector: str, text: str | None = None) -> WebElement:
        """The first match, or the first whose text is `text`."""
        if text is None:
            return self.driver.find_element(By.CSS_SELECTOR, selector)
        return self.all(selector)[self.texts(selector).index(text)]

    def all(self, selector: str) -> list[WebElement]:
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def each(self, selector: str, expression: str) -> list:
        """The value of a JavaScript expression in `it`, for each match."""
        script = f"return [...document.querySelectorAll(arguments[0])].map(it => {expression})"
        return self.driver.execute_script(script, selector)

    def texts(self, selector: str) -> list[str]:
        return self.each(selector, "it.textContent.trim()")

    def click(self, selector: str, text: str | None = None) -> None:
        element = self.one(selector, text)
        # Firefox scrolls to a shape of an SVG, but not to a group.
        shape = "(arguments[0].querySelector('rect') ?? arguments[0])"
        self.driver.execute_script(f"{shape}.scrollIntoView({{block: 'center'}})", element)
        webdriver.ActionChains(self.driver, duration=0).click(element).perform()

    def press(self, *keys: str) -> None:
        webdriver.ActionChains(self.driver, duration=0).send_keys(*keys).perform()

    def until(self, condition) -> None:
        WebDriverWait(self.driver, 60, 0.02).until(lambda _: condition())

    def ranks(self) -> list[int]:
        """Of the paths that the table shows, in its order."""
        return self.each("#path-table tbody tr:not([hidden])", "+it.cells[0].dataset.value")

    def printed(self) -> list[str]:
        """The text of each sheet, without spaces."""
        sheets = pypdf.PdfReader(io.BytesIO(b64decode(self.driver.print_page()))).pages
        return ["".join(sheet.extract_text().split()) for sheet in sheets]
