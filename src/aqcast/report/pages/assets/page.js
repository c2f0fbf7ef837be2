// Draws each chart when it first has a size, so hidden ones cost nothing.
const shared = {
  animation: false,
  useUTC: true,
  color: ["#1668b3", "#d9822b", "#2e9677", "#8e5bb5", "#c62828", "#98a2ad", "#8a6d3b", "#26323f"],
  textStyle: { fontFamily: getComputedStyle(document.body).fontFamily.replaceAll('"', "'") },
};

function draw(box) {
  if (!box.clientWidth) return;
  let chart = echarts.getInstanceByDom(box);
  if (chart) {
    chart.resize();
  } else {
    const options = JSON.parse(box.nextElementSibling.textContent);
    for (const series of [options.series ?? []].flat()) {
      if (series.hoursFrom) series.data = series.data.map((value, hour) => [series.hoursFrom + hour * 3600e3, value]);
    }
    const locale = document.documentElement.lang.startsWith("zh") ? "ZH" : "EN";
    chart = echarts.init(box, null, { renderer: "svg", locale });
    chart.setOption({ ...shared, ...options, tooltip: { confine: true, ...options.tooltip } });
  }
  // Lets print scale the drawing to the paper.
  box.querySelector("svg").setAttribute("viewBox", `0 0 ${chart.getWidth()} ${chart.getHeight()}`);
}

const sizes = new ResizeObserver((changes) => changes.forEach((change) => draw(change.target)));
document.querySelectorAll(".chart").forEach((box) => sizes.observe(box));

// A <select data-shows="x"> shows the elements whose data-x is its value. All such selects move together.
for (const select of document.querySelectorAll("select[data-shows]")) {
  select.addEventListener("change", () => {
    const { shows } = select.dataset;
    for (const other of document.querySelectorAll(`select[data-shows="${shows}"]`)) other.value = select.value;
    for (const part of document.querySelectorAll(`[data-${shows}]`)) part.hidden = part.dataset[shows] !== select.value;
  });
}
