channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - filelock==4.7.0
      - numpy==2.4.6
      - pandas==3.1.2
      - pyarrow==27.0.0
      - pyyaml==6.0.5
