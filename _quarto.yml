# The site of the studies and the manual. `make site` runs the studies, writes their pages to audits/, and renders.
project:
  type: website
  render:
    - README.md
    - CHANGELOG.md
    - docs/**/*.md
    - audits/**/*.qmd
website:
  title: auditkit
  search: true
  navbar:
    left:
      - text: Studies
        href: audits/index.qmd
      - text: Manual
        menu:
          - docs/first-audit.md
          - docs/environment.md
          - docs/command-line.md
          - docs/python.md
          - docs/models.md
          - docs/models.md
          - docs/study.md
          - docs/inputs.md
          - docs/methods.md
          - docs/error-rates.md
          - docs/speed.md
          - docs/review.md
          - docs/own-checks.md
          - docs/site.md
          - docs/glossary.md
format:
  html:
    # The default theme and MathML are the choices that make no remote request.
    html-math-method: mathml
    include-in-header:
      text: "<style>@media (max-width: 640px) { table { display: block; overflow-x: auto; } }</style>"
