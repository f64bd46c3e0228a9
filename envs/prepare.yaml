channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.11
  - pip
  - pip:
      - bed-reader==1.3.0
      - bgen==1.10.3
      - cyvcf2==0.35.1
      - ftfy==6.3.1
      - filelock==4.7.0
      - llvmlite==0.50.0
      - numba==0.68.1
      - numpy==2.4.6
      - pandas==3.1.2
      - pgenlib==0.95.1
      - pyarrow==27.0.0
      - python-calamine==0.12.0
      - pyyaml==6.0.5
