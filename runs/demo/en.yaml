format: 2
name: demo
version: 1
errand: Look up the climate of ${city} on the sample site, and give me a table and a chart.
parameters:
  city: Beijing
  site: http://127.0.0.1 # Each run serves the site on a port of its own, and fills this in.
tasks:
- agent: browser
  goal: Search the sample site for ${city}, and collect every page of its climate table.
  steps:
  - do: go_to_url
    with: {url: "${site}/en"}
  - do: input_text
    with: {text: "${city}"}
    find:
      element: {role: textbox, name: City, context: Sample Climate Atlas}
  - do: click_element
    find:
      element: {role: button, name: Search, context: Sample Climate Atlas, form: [City]}
  - do: click_element
    find:
      element: {role: link, name: "${city}", context: Results}
  - do: collect
    find:
      element: {role: table, name: "Climate of ${city} (sample data)", context: Sample Climate Atlas}
      next: {role: link, name: Next, context: Pages}
    title_has: ["${city}"]
    makes:
      d1:
        columns: {Month: text, High: number (°C), Low: number (°C), Rain: number (mm)}
        rows: 12
- agent: browser
  goal: Open the page of ${Month} in ${city}, and read its sunshine and wet days.
  steps:
  - do: for_each
    makes:
      d2: {columns: {Sunshine: any, Wet days: any}}
  loop:
    dataset: ${d1}
    fields: [Sunshine, Wet days]
    learnt:
      ways:
      - steps:
        - do: go_to_url
          binds:
            url: [{text: "${site}/en/month?q=${city}&month=${Month}"}]
        - {do: read, reads: [Sunshine, Wet days]}
      fields:
        Sunshine: {layouts: [{spots: [{tag: dd, label: Sunshine}]}]}
        Wet days: {layouts: [{spots: [{tag: dd, label: Wet days}]}]}
      endings: [{success: true}]
- agent: table
  goal: Show ${d2} as a table.
  steps:
  - do: render
    with: {dataset: "${d2}", title: "Climate of ${city} (sample data)"}
- agent: chart
  goal: Chart the temperatures and the rain of ${d2}.
  steps:
  - do: render
    with:
      dataset: ${d2}
      title: Rain and temperatures in ${city} (sample data)
      kind: bar
      x: Month
      y: [Rain]
      right: [High, Low]
