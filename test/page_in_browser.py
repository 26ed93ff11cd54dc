#!/usr/bin/python3
"""Drives the page of `hlotool report` in Debian's Chromium: searches, clicks and zooms."""

from __future__ import annotations

from harness.case import ROOT
from harness.script import ShellTest, main
from selenium import webdriver
from selenium.webdriver.chrome.service import Service
from selenium.webdriver.common.by import By
from selenium.webdriver.common.keys import Keys

MODEL = ROOT / "test/cases/stats/blame.hlo"


class Page(ShellTest):
    @classmethod
    def setUpClass(cls):
        options = webdriver.ChromeOptions()
        # Chromium's sandbox does not start as root, which is how containers run CI.
        for flag in ["--headless=new", "--no-sandbox", "--disable-dev-shm-usage", "--disable-background-networking"]:
            options.add_argument(flag)
        options.set_capability("goog:loggingPrefs", {"browser": "ALL"})
        cls.browser = webdriver.Chrome(service=Service("/usr/bin/chromedriver"), options=options)
        cls.addClassCleanup(cls.browser.quit)

    def tearDown(self):
        self.assertEqual(self.browser.get_log("browser"), [])

    def open(self, arguments=f"{MODEL} --backend tpu --device tpu-v5e", width=1200):
        self.prepare(f"hlotool report {arguments} -o page.html")
        self.browser.set_window_size(width, 900)
        self.browser.get((self.folder / "page.html").as_uri())

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def find_all(self, selector):
        return self.browser.find_elements(By.CSS_SELECTOR, selector)

    def with_text(self, selector, text):
        return next(element for element in self.find_all(selector) if text in element.text)

    def test_a_finding_leads_to_its_instruction(self):
        self.open(f"{ROOT}/examples/embedding.hlo --backend habana")
        self.assertIn("Unsupported on habana", self.find("#verdict").text)
        self.with_text("#findings button", "gather").click()
        self.assertRegex(self.find("#detail pre").text, r" = f32\[8,.* gather\(")

    def test_search_and_walk(self):
        self.open()
        self.find("body").send_keys("/")
        self.browser.switch_to.active_element.send_keys("model.py:5")
        self.assertIn("4 instructions found", self.find("#matches").text)
        self.assertRegex(self.find("#detail pre").text, "^sorted = ")
        self.with_text("#neighbours .node", "scores").click()
        self.assertRegex(self.find("#detail pre").text, "^scores = ")

    def test_flame_graph_zooms_in_and_out(self):
        self.open()
        self.with_text("#measures button", "Bytes").click()
        whole = self.find("#flame").size["width"]
        self.assertLess(self.with_text("#flame button", "attend").size["width"], whole - 10)
        self.with_text("#flame button", "attend").click()
        self.assertEqual(self.with_text("#flame button", "attend").size["width"], whole)
        self.browser.switch_to.active_element.send_keys(Keys.ESCAPE)
        self.assertLess(self.with_text("#flame button", "attend").size["width"], whole - 10)

    def test_memory_chart_shows_what_is_alive(self):
        self.open()
        self.assertIn("the peak, at scores", self.find("#memory-status").text)
        self.assertIn("wide", self.find("#alive").text)
        chart = self.find("#chart")
        self.browser.execute_script("arguments[0].scrollIntoView()", chart)
        near_the_end = chart.size["width"] // 2 - 5
        webdriver.ActionChains(self.browser).move_to_element_with_offset(chart, near_the_end, 0).click().perform()
        self.assertIn("at both", self.find("#memory-status").text)
        self.assertNotIn("wide", self.find("#alive").text)
        chart.send_keys(Keys.HOME)
        self.assertIn("at x", self.find("#memory-status").text)

    def test_mesh_shows_the_groups_of_the_chosen_collective(self):
        def colours():
            return {cell.get_attribute("style") for cell in self.find_all("#mesh .devices span")}

        self.open()
        self.assertEqual(len(colours()), 4)
        self.with_text("#collective-list button", "axis 0 and axis 1").click()
        self.assertEqual(len(colours()), 1)

    def test_changes(self):
        self.prepare(f"sed 's/256/512/g' {MODEL} > after.hlo")
        self.open(f"after.hlo --against {MODEL}")
        self.assertRegex(self.find("#changes").text, r"model\.py:4\s+\+2\.15 G")

    def test_names_stay_text(self):
        name = "</script><script>document.title=1</script><img src=x><!--"
        (self.folder / "odd.hlo").write_text(MODEL.read_text().replace("attend", name).replace("model.py", name))
        self.open("odd.hlo --backend habana")
        self.find("#search").send_keys("</script>")
        self.assertIn(name, self.find("#detail p button").get_attribute("title"))
        self.assertIn("<img src=x><!--", self.find("#detail").text)
        self.assertEqual(self.browser.title, "step - hlotool report")
        self.assertEqual(self.find_all("img"), [])

    def test_a_narrow_window_does_not_scroll_sideways(self):
        self.open(width=400)
        self.assertTrue(self.browser.execute_script("return document.documentElement.scrollWidth <= innerWidth"))


if __name__ == "__main__":
    main(__doc__)
