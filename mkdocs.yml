site_name: heldout
site_description: How good a predictive model is on new data, and whether it beats another
site_dir: build/site
use_directory_urls: false  # so that the pages also open from disk

theme:
  font: false  # readers fetch nothing from a third party
  features: [content.code.copy, navigation.footer, navigation.sections, navigation.tabs]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
    - media: "(prefers-color-scheme: dark)"
      scheme: slate

markdown_extensions:
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: {permalink: true}

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Tutorial: tutorial.md
  - Guides:
      - Compare learners: [comparing.md, schemes.md, own-estimators.md, fitted-models.md, clusters.md]
      - Score predictions: [scoring.md, shapes.md, other-tools.md, values.md, own-metrics.md]
      - Gate a model: [gating.md, github-actions.md]
      - Find what is wrong: [doubts.md, leaks.md, diagnosis.md]
      - Run a clinical study:
          - sample-size.md
          - developing-a-model.md
          - validating.md
          - diagnostic-study.md
          - added-value.md
          - centres.md
          - survival.md
  - Reference:
      - Statistics: [metrics.md, calibration.md, methods.md, comparison-methods.md, leak-rules.md]
      - Learners: [learners.md, c50.md, ripper.md]
      - Input: [files.md, columns.md, limits.md, example-data.md]
      - Output: [reports.md, figures.md, json.md, saved-runs.md]
      - Code: [api.md, api-functions.md, api-results.md, api-classes.md, architecture.md]
  - Evidence:
      - coverage.md
      - ablation.md
      - leak-study.md
      - diagnosis-study.md
      - speed.md
      - learner-benchmarks.md
