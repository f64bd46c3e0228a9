channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - filelock==4.7.0
      - llvmlite==0.50.0
      - numba==0.68.1
      - numpy==2.4.6
      - pandas==3.1.2
      - pyarrow==27.0.0
      - scipy==1.17.1
