# What both languages' sites share. reading.py adds the rest.
use_directory_urls: false
extra_css: [course.css]
theme:
  name: material
  font: false # it would come from Google
  icon: { logo: material/format-list-checks }
  features: [content.code.copy, navigation.footer, navigation.top, toc.integrate]
  palette:
    - media: "(prefers-color-scheme: light)"
      scheme: default
      primary: custom
      accent: custom
      toggle: { icon: material/weather-night, name: Dark / 어둡게 }
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: custom
      accent: custom
      toggle: { icon: material/weather-sunny, name: Light / 밝게 }
markdown_extensions:
  - attr_list
  - pymdownx.highlight
  - pymdownx.superfences
  - toc:
      permalink: true
      # As GitHub makes them, Hangul included.
      slugify: !!python/object/apply:pymdownx.slugs.slugify { kwds: { case: lower } }
