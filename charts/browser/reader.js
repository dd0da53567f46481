// Opens a page in the browser that the environment names, and uses it as a reader would.

import {pathToFileURL} from "node:url";
import puppeteer from "puppeteer-core";

export function launch() {
  const isChrome = process.env.BROWSER === "chrome";
  const asRoot = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  return puppeteer.launch({
    browser: process.env.BROWSER,
    executablePath: process.env.BROWSER_PATH,
    args: isChrome ? ["--disable-background-networking", "--disable-component-update", ...asRoot] : [],
    timeout: 120_000,
  });
}

export class Reader {
  /** Errors, messages of the console, and requests that leave the page. */
  complaints = [];

  static async open(browser, path, hash = "", viewport = {width: 1280, height: 800}) {
    const reader = new Reader();
    const page = (reader.page = await browser.newPage());
    page.on("pageerror", (error) => reader.complaints.push(error.stack));
    page.on("console", (message) => reader.complaints.push(message.text()));
    page.on(
      "request",
      (request) => /^(file|data|blob|about):/.test(request.url()) || reader.complaints.push(request.url()),
    );
    await page.setViewport(viewport);
    await page.goto(`${pathToFileURL(path)}#${hash}`);
    await reader.settle();
    return reader;
  }

  /** Waits until the view is shown, and its charts that are on the screen are drawn. */
  settle() {
    return this.page.evaluate(async () => {
      const frame = () => new Promise((resolve) => requestAnimationFrame(resolve));
      const isBlank = (stage) => {
        const {top, bottom} = stage.getBoundingClientRect();
        return top < innerHeight && bottom > 0 && !stage.querySelector("canvas");
      };
      do {
        await frame();
        await new Promise((resolve) => setTimeout(resolve));
      } while (
        document.querySelector("main").ariaBusy !== "false" ||
        [...document.querySelectorAll(".stage")].some(isBlank)
      );
    });
  }

  texts(selector) {
    return this.page.$$eval(selector, (elements) =>
      elements.map((element) => element.textContent.replace(/\s+/g, " ").trim()),
    );
  }

  async text(selector) {
    return (await this.texts(selector))[0];
  }

  async find(text, within = "body") {
    const handle = await this.page.evaluateHandle(
      (wanted, root) =>
        [...document.querySelectorAll(`${root} :is(a, button, label, summary)`)].find(
          (element) => element.textContent.trim() === wanted,
        ),
      text,
      within,
    );
    if (!handle.asElement()) throw new Error(`nothing reads ${text}`);
    return handle;
  }

  async click(text, within) {
    await (await this.find(text, within)).click();
    await this.settle();
  }

  async choose(selector, text) {
    const value = await this.page.$eval(
      selector,
      (select, wanted) => [...select.options].find((option) => option.text === wanted).value,
      text,
    );
    await this.page.select(selector, value);
    await this.settle();
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
    await this.settle();
  }

  /** Goes back, or with a positive number forward. */
  async travel(steps) {
    await this.page.evaluate(
      (delta) =>
        new Promise((resolve) => {
          addEventListener("hashchange", () => resolve(), {once: true});
          history.go(delta);
        }),
      steps,
    );
    await this.settle();
  }

  async reload() {
    await this.page.reload();
    await this.settle();
  }

  /** Scrolls to a chart, and returns its stage. */
  async chart(id) {
    const stage = await this.page.$(`.stage[data-key^="${id}"]`);
    await stage.evaluate((element) => element.scrollIntoView({block: "center"}));
    await this.settle();
    return stage;
  }

  async yAxis(id) {
    return (await this.chart(id)).$eval(".canvas", (canvas) => {
      const [{min, max, axisLabel}] = echarts.getInstanceByDom(canvas).getOption().yAxis;
      return {min, max, labels: axisLabel.customValues.map(axisLabel.formatter)};
    });
  }

  /** Where a value of a chart is on the screen. */
  async placeOf(id, value) {
    return (await this.chart(id)).$eval(
      ".canvas",
      (canvas, point) => {
        const [x, y] = echarts.getInstanceByDom(canvas).convertToPixel("grid", point);
        const {left, top} = canvas.getBoundingClientRect();
        return [Math.round(left + x), Math.round(top + y)];
      },
      value,
    );
  }

  /** What a button would save. */
  saved(key) {
    return this.page.$eval(
      `[data-key="${key}"]`,
      (button) =>
        new Promise((resolve) => {
          URL.createObjectURL = (blob) => resolve(blob.text());
          HTMLAnchorElement.prototype.click = () => {};
          button.click();
        }),
    );
  }
}
