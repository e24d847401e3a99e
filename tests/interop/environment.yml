# Apache Hive 2.3.9, whose jars come with pyspark, and pyarrow: the programs that trotter exchanges files with.
channels: [conda-forge]
dependencies:
  - pyspark=3.5.5
  - openjdk=8
  - pyarrow=25
  - python=3.12
