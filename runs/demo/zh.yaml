format: 2
name: demo
version: 1
errand: 在示例网站上查询${city}的逐月气候，做成表格和图表。
parameters:
  city: 北京
  site: http://127.0.0.1 # Each run serves the site on a port of its own, and fills this in.
tasks:
- agent: browser
  goal: 在示例网站搜索${city}，采集气候表的每一页。
  steps:
  - do: go_to_url
    with: {url: "${site}/zh"}
  - do: input_text
    with: {text: "${city}"}
    find:
      element: {role: textbox, name: 城市, context: 示例气候图集}
  - do: click_element
    find:
      element: {role: button, name: 搜索, context: 示例气候图集, form: [城市]}
  - do: click_element
    find:
      element: {role: link, name: "${city}", context: 搜索结果}
  - do: collect
    find:
      element: {role: table, name: "${city}逐月气候（示例数据）", context: 示例气候图集}
      next: {role: link, name: 下一页, context: 分页}
    title_has: ["${city}"]
    makes:
      d1:
        columns: {月份: text, 最高气温: number (°C), 最低气温: number (°C), 降水量: number (mm)}
        rows: 12
- agent: browser
  goal: 打开${city}${月份}的详情页，读取日照和雨日。
  steps:
  - do: for_each
    makes:
      d2: {columns: {日照: any, 雨日: any}}
  loop:
    dataset: ${d1}
    fields: [日照, 雨日]
    learnt:
      ways:
      - steps:
        - do: go_to_url
          binds:
            url: [{text: "${site}/zh/month?q=${city}&month=${月份}"}]
        - {do: read, reads: [日照, 雨日]}
      fields:
        日照: {layouts: [{spots: [{tag: dd, label: 日照}]}]}
        雨日: {layouts: [{spots: [{tag: dd, label: 雨日}]}]}
      endings: [{success: true}]
- agent: table
  goal: 把 ${d2} 做成表格。
  steps:
  - do: render
    with: {dataset: "${d2}", title: "${city}逐月气候（示例数据）"}
- agent: chart
  goal: 把 ${d2} 的气温和降水量画成图表。
  steps:
  - do: render
    with:
      dataset: ${d2}
      title: ${city}的降水量与气温（示例数据）
      kind: bar
      x: 月份
      y: [降水量]
      right: [最高气温, 最低气温]
