site_name: diav
site_description: Learns concepts that people can read, and draws what any learner has learned.
site_dir: out/site
use_directory_urls: false # So that the built site can be read from disk.
exclude_docs: |
  *.py
  __pycache__/
extra_css: [wide.css]
hooks: [docs/hooks.py]
validation:
  omitted_files: warn
  anchors: warn

theme:
  name: material
  font: false # The pages fetch nothing from elsewhere.
  features: [navigation.sections, navigation.footer, content.code.copy]
  palette: { primary: white, accent: blue }

markdown_extensions:
  - tables
  - pymdownx.highlight
  - pymdownx.superfences
  - toc: { permalink: true }

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            extensions: [dataclasses, docs/hooks.py:Readable]
            docstring_options: { warnings: false }
            docstring_section_style: list
            filters: ["!^_"]
            heading_level: 3
            members_order: source
            merge_init_into_class: true
            separate_signature: true
            show_root_heading: true
            show_source: false

nav:
  - Home: index.md
  - Gallery: gallery.md
  - Guides:
      - Rules from a table: guides/rules.md
      - Auditing a model: guides/auditing.md
      - Teaching: guides/teaching.md
      - Molecules and relations: guides/research.md
  - Tables and rules:
      - rules.md
      - tables.md
      - columns.md
      - notation.md
      - testing.md
      - auditing.md
      - evaluation.md
      - teaching.md
  - Diagrams:
      - diagrams.md
      - concepts.md
      - projections.md
      - charts.md
      - workbench.md
      - notebooks.md
      - menus.md
  - Learners:
      - learners.md
      - star.md
      - minimising.md
      - hamming.md
      - trees.md
      - genetic.md
      - constructing.md
      - fringe.md
      - inverted.md
      - formation.md
      - clustering.md
  - Relations and graphs:
      - progol.md
      - rincon.md
      - graphs.md
      - subdue-method.md
  - Reference:
      - install.md
      - commands.md
      - Python API:
          - api/estimators.md
          - api/auditing.md
          - api/concepts.md
          - api/pictures.md
          - api/files.md
          - api/relations.md
      - formats.md
      - graph-formats.md
      - saved.md
      - limits.md
      - scaling.md
      - benchmarks.md
      - changelog.md
  - Development:
      - architecture.md
      - adding-a-learner.md
      - workbench-protocol.md
