// Prints how long a report takes to open, and each of its views to show. BenchmarkScale runs it.

import {setTimeout} from "node:timers/promises";
import {launch, Reader} from "./reader.js";

const browser = await launch();
await Reader.open(browser, process.argv[2]).then(({page}) => page.close()); // a browser's first page pays for its start
const reader = await Reader.open(browser, process.argv[2]);
const now = () => reader.page.evaluate(() => performance.now());
const times = [`usable after ${Math.round(await now())} ms`];
await setTimeout(1000); // to read the overview
for (const name of [await reader.text("td a"), ...(await reader.texts("header nav a"))]) {
  const link = await reader.find(name);
  const start = await link.evaluate((element) => {
    element.click();
    return performance.now();
  });
  await reader.settle();
  times.push(`${name} ${Math.round((await now()) - start)} ms`);
}
console.log(times.join("; "));
await browser.close();
