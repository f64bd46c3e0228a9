channels:
  - conda-forge
dependencies:
  - python=3.11
  - pip
  - pip:
      - numpy==2.4.6
      - pandas==3.1.2
      - pyarrow==27.0.0
      - pyyaml==6.0.5
