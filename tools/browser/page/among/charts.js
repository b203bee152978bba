// Asks chart libraries for the data that they were given. It runs among the page's scripts.

/**
 * @typedef {object} Chart
 * @property {string} library
 * @property {string} [title]
 * @property {string} [axis] What its categories are called.
 * @property {{name?: string, points: Record<string, unknown>[]}[]} series
 * @property {unknown} [table] Data that it was given as a whole, not series by series.
 */

const MOST_POINTS = 100_000;
const PLOTLY_FIELDS = "x y z labels values open high low close r theta lat lon locations text";

/** A function that reads the chart which an element is, if it is one. @param {any} element @returns {(() => Chart) | null} */
export function chartReaderFor(element) {
  const { echarts, Chart, Highcharts } = /** @type {any} */ (window);
  if (element._fullData && element.data) return () => ofPlotly(element);
  const echart = element.hasAttribute("_echarts_instance_") && echarts?.getInstanceByDom?.(element);
  if (echart) return () => ofECharts(echart.getOption());
  const highchart = Highcharts?.charts?.[element.getAttribute("data-highcharts-chart") ?? -1];
  if (highchart) return () => ofHighcharts(highchart);
  const chart = Object.values(Chart?.instances ?? {}).find((each) => each.canvas === element);
  return chart ? () => ofChartJs(chart) : null;
}

/** @template T @param {ArrayLike<any> | undefined} items @param {(item: any, at: number) => T} make */
function eachOf(items, make) {
  if ((items?.length ?? 0) > MOST_POINTS) throw new RangeError("The chart is too large.");
  const made = [];
  for (let at = 0; items && at < items.length; at++) made.push(make(items[at], at));
  return made;
}

/** A time axis counts milliseconds. @param {unknown} value @param {boolean} local */
function asMoment(value, local) {
  if (typeof value !== "number" && !(value instanceof Date)) return value;
  const shift = local ? new Date(value).getTimezoneOffset() * 60_000 : 0;
  return new Date(Number(value) - shift).toISOString().replace(/(T00:00:00)?\.000Z$|Z$/, "");
}

/** @param {unknown[]} values @param {string[]} names */
function namedValues(values, names) {
  return Object.fromEntries(eachOf(values, (value, at) => [names[at] ?? `value ${at + 1}`, value]));
}

/** @param {any} option @returns {Chart} */
function ofECharts(option) {
  const labelOf = (/** @type {any} */ item) => item?.value ?? item;
  const series = eachOf(option.series, (each) => {
    const axes = [option.xAxis?.[each.xAxisIndex ?? 0], option.yAxis?.[each.yAxisIndex ?? 0]];
    const plain = !/^(pie|funnel|gauge|map|radar|treemap|sunburst|graph|sankey)$/.test(each.type);
    const across = plain
      ? [...axes, option.angleAxis?.[0]].find((axis) => axis?.data?.length)
      : null;
    const spokes = eachOf(option.radar?.[0]?.indicator, (spoke) => spoke.name ?? spoke.text);
    const points = eachOf(each.data, (item, at) => {
      const value = item?.constructor === Object ? item.value : item;
      const x = across ? labelOf(across.data[at]) : (item?.name ?? at + 1);
      if (!Array.isArray(value)) return { x, y: value === "-" ? null : value };
      if (each.type === "radar") return { x, ...namedValues(value, spokes) };
      if (each.type === "candlestick" && value.length === 4)
        return { x, ...namedValues(value, ["open", "close", "low", "high"]) };
      if (each.type === "boxplot")
        return { x, ...namedValues(value, ["min", "Q1", "median", "Q3", "max"]) };
      const placed = eachOf(value, (part, side) => {
        if (axes[side]?.type === "time") return asMoment(part, !option.useUTC);
        return typeof part === "number" ? (labelOf(axes[side]?.data?.[part]) ?? part) : part;
      });
      return { ...(item.name && { name: item.name }), ...namedValues(placed, ["x", "y", "value"]) };
    });
    // ECharts makes up a name with a null character for a series that has none.
    return { name: each.name?.includes?.("\0") ? "" : each.name, points };
  });
  const { source, dimensions } = option.dataset?.[0] ?? {};
  const header = Array.isArray(source?.[0]) ? eachOf(dimensions, (each) => each?.name ?? each) : [];
  const table = header.length && `${header}` !== `${source[0]}` ? [header, ...source] : source;
  const title = option.title?.[0]?.text;
  return { library: "ECharts", title, axis: option.xAxis?.[0]?.name, series, table };
}

/** @param {any} plot @returns {Chart} */
function ofPlotly({ _fullData: traces, layout, _fullLayout: full }) {
  const series = eachOf(traces, (shown) => {
    const trace = shown.visible ? shown : shown._input;
    const isList = (/** @type {unknown} */ value) =>
      Array.isArray(value) || ArrayBuffer.isView(value);
    const name = shown._input?.name ?? "";
    if (isList(trace.z?.[0])) {
      const cells = eachOf(trace.z, (row, y) =>
        eachOf(row, (z, x) => ({ x: trace.x?.[x] ?? x, y: trace.y?.[y] ?? y, z })),
      );
      return { name, points: cells.flat() };
    }
    const fields = PLOTLY_FIELDS.split(" ").filter((field) => isList(trace[field]));
    const sideways = trace.orientation === "h" && fields.includes("y");
    /** @type {Record<string, string>} */
    const renamed = { labels: "x", values: "y", ...(sideways && { x: "y", y: "x" }) };
    const dated = full.xaxis?.type === "date";
    const points = eachOf(trace[fields[0]], (_, at) => {
      const pairs = eachOf(fields, (field) => {
        const value = trace[field][at];
        return [renamed[field] ?? field, dated && field === "x" ? asMoment(value, true) : value];
      });
      return Object.fromEntries(pairs);
    });
    return { name, points };
  });
  const textOfTitle = (/** @type {any} */ title) =>
    typeof title === "string" ? title : title?.text;
  const [x, y] = [textOfTitle(layout?.xaxis?.title), textOfTitle(layout?.yaxis?.title)];
  const [axis, measure] = traces[0]?.orientation === "h" ? [y, x] : [x, y];
  if (series.length === 1) series[0].name ||= measure;
  return { library: "Plotly", title: textOfTitle(layout?.title), axis, series };
}

/** @param {any} chart @returns {Chart} */
function ofChartJs({ data, config }) {
  const options = config.options ?? {};
  const timed = /^time/.test(options.scales?.x?.type ?? "");
  const series = eachOf(data.datasets, ({ label, data: given }) => {
    const keyed = given?.constructor === Object;
    const items = keyed ? eachOf(Object.entries(given), ([x, y]) => ({ x, y })) : given;
    const points = eachOf(items, (item, at) => {
      const x = data.labels?.[at] ?? at + 1;
      if (Array.isArray(item))
        return data.labels?.length
          ? { x, from: item[0], to: item[1] }
          : namedValues(item, ["x", "y"]);
      const point = item?.constructor === Object ? { ...item } : { x, y: item };
      return timed ? { ...point, x: asMoment(point.x, true) } : point;
    });
    return { name: label, points };
  });
  const title = (options.plugins?.title ?? options.title)?.text;
  return { library: "Chart.js", title, axis: options.scales?.x?.title?.text, series };
}

/** @param {any} chart @returns {Chart} */
function ofHighcharts(chart) {
  const own = chart.series.filter((/** @type {any} */ each) => !each.options.isInternal);
  const series = eachOf(own, ({ name, options, xAxis, yAxis, pointArrayMap, data: drawn }) => {
    const fields = options.keys ?? pointArrayMap ?? ["y"];
    const timed = (xAxis?.type ?? xAxis?.options.type) === "datetime";
    const points = eachOf(options.data?.length ? options.data : drawn, (item, at) => {
      const given = drawn?.[at]?.options ?? item;
      const keys = given?.length > fields.length ? ["x", ...fields] : fields;
      const point = Array.isArray(given)
        ? namedValues(given, keys)
        : given?.constructor === Object
          ? given
          : { y: given };
      const start = options.pointStart ?? 0;
      const x = drawn?.[at]?.x ?? point.x ?? start + at * (options.pointInterval ?? 1);
      const label = point.name ?? xAxis?.categories?.[x] ?? (timed ? asMoment(x, false) : x);
      const pairs = eachOf(fields, (field) => [field, point[field]]);
      const values = Object.fromEntries(pairs);
      if (fields.length > 1) values.y = yAxis?.categories?.[values.y] ?? values.y;
      return { ...values, x: label };
    });
    return { name, points };
  });
  const { title, xAxis } = chart.userOptions;
  return {
    library: "Highcharts",
    title: title?.text,
    axis: [xAxis].flat()[0]?.title?.text,
    series,
  };
}
