// ECharts is a classic script in the page, and so a global.
declare const echarts: typeof import("echarts");
