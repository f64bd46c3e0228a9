channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - filelock==4.7.0
      - jinja2==3.1.6
      - llvmlite==0.50.0
      - markupsafe==3.0.4
      - matplotlib==3.11.2
      - numba==0.68.1
      - numpy==2.4.6
      - pandas==3.1.2
      - pyarrow==27.0.0
      - scikit-learn==1.9.1
      - scipy==1.17.1
