channels: [conda-forge]
dependencies:
  # Toolchain
  - gxx=15
  - cmake=4.4
  - ninja=1.13
  - mold=2.40
  - ccache=4.14
  - pkg-config=0.29
  # Libraries
  - libboost-headers=1.91
  - tbb-devel=2023.1
  - libhwy=1.4
  - fast_float=8.1
  - pcre2=10.47
  - fmt=12.2
  - simdjson=4.6
  - libutf8proc=2.11
  - pugixml=1.15
  - xxhash=0.8
  - zstd=1.5
  - isa-l=2.32
  - libdeflate=1.26
  - bzip2=1.0
  - snappy=1.2
  - lz4-c=1.10
  - openssl=3
  - libiconv=1.18
  - libsqlite=3.54
  - tzdata
  # Tests and checks
  - catch2=3.16
  - python=3.11
  - clang-tools=22.1
  - clang-22=22.1 # for the headers that clang-tidy needs
  - ruff=0.16
  - mypy=2.3
  - shellcheck=0.11
