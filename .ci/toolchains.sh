# shellcheck shell=bash
# The checks of .ci/run that use other toolchains. They need micromamba, and are run only by name.

# test_with NAME CMAKE_OPTION... builds in build/NAME, and runs the C++ tests that $only matches.
test_with() {
  local build=build/$1
  step "Building $1"
  shift
  cmake -S . -B "$build" -G Ninja --log-level=NOTICE -DHEADRACE_TESTS=ON -DHEADRACE_CUDA=OFF "$@"
  cmake --build "$build"
  ctest --test-dir "$build" --output-on-failure --parallel "$(nproc)" --tests-regex "${only:-.}"
}

do_newest() {
  local prefix compiler
  # shellcheck disable=SC2046
  prefix=$(conda_prefix newest gxx_linux-64 clangxx cmake gtest gmock $(listed_packages scripts/conda.txt))
  micromamba list --prefix "$prefix" '^(gxx_linux-64|clangxx|cmake|fmt|libhwy|cli11)$'
  ln -s /usr/include/Random123 "$prefix/include/"
  for compiler in g++ clang++; do
    PATH=$prefix/bin:$PATH test_with "newest-$compiler" -DCMAKE_PREFIX_PATH="$prefix" \
      -DCMAKE_CXX_COMPILER="$prefix/bin/x86_64-conda-linux-gnu-$compiler"
  done
}

# Ubuntu 24.04 has the first of these. GCC 12 is the last that they take.
do_old_cuda() {
  local version
  for version in 12.0 12.2; do
    step "Compiling with nvcc $version"
    cmake -S . -B "build/cuda$version" -G Ninja --log-level=NOTICE -DCMAKE_CXX_COMPILER=g++-12 \
      -DHEADRACE_CUDA=REQUIRED \
      -DCUDAToolkit_ROOT="$(conda_prefix "cuda$version" "cuda-nvcc-impl=$version" cuda-cudart-static)"
    cmake --build "build/cuda$version" --target headrace_gpu_driver
  done
}

# Unpacks Debian's arm64 libraries in the folder $1, and leaves the system as it is.
unpack_arm_libraries() {
  local root=$1 package link
  local apt=(apt-get -qq -oAPT::Architecture=arm64 -oAPT::Architectures=arm64 -oAPT::Sandbox::User=root
    "-oDir::State::Lists=$root/apt/lists" -oDir::State::status=/dev/null "-oDir::Cache=$root/apt"
    -oDebug::NoLocking=1)
  rm -rf "$root"
  mkdir -p "$root/apt/lists/partial"
  "${apt[@]}" update
  listed_packages scripts/packages.txt | awk '$1 ~ /-dev$/ && $1 !~ /^python/ { print $1 }' |
    xargs "${apt[@]}" install --download-only --yes --no-install-recommends
  # Each compiler brings its own C and C++ libraries, but Debian's lacks iconv's modules.
  dpkg-deb --fsys-tarfile "$root"/apt/archives/libc6_*.deb |
    tar --extract --directory "$root" ./usr/lib/aarch64-linux-gnu/gconv
  rm -f "$root"/apt/archives/{libc6,libc-,libcrypt,libgcc,libstdc++,linux-libc}*.deb
  for package in "$root"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  find "$root" -lname '/*' | while read -r link; do ln -sf "$root$(readlink "$link")" "$link"; done
}

# test_on_arm NAME COMPILER ITS_SYSROOT MCPU QEMU_CPU [CMAKE_OPTION...]
test_on_arm() {
  local root=$PWD/build/arm64
  local libraries=$root/usr/lib/aarch64-linux-gnu:$root/lib/aarch64-linux-gnu
  # The suites that are left out take minutes there, and qemu cannot start threads after a fork.
  only='^(base|config|expr|io|kernel|mesh|results|sample|simd)$' GTEST_FILTER='-Fork.*' \
    test_with "$1" -DCMAKE_SYSTEM_NAME=Linux -DCMAKE_SYSTEM_PROCESSOR=aarch64 -DCMAKE_CXX_COMPILER="$2" \
    -DCMAKE_CXX_FLAGS="-mcpu=$4" -DCMAKE_EXE_LINKER_FLAGS="-static-libstdc++ -static-libgcc -Wl,-rpath-link,$libraries" \
    -DCMAKE_PREFIX_PATH="$root/usr" -DCMAKE_LIBRARY_PATH="${libraries%%:*}" \
    -DGTest_DIR="${libraries%%:*}/cmake/GTest" \
    -DCMAKE_CROSSCOMPILING_EMULATOR="qemu-aarch64;-cpu;$5;-L;$3;-E;LD_LIBRARY_PATH=$libraries:$3/lib" \
    "${@:6}"
}

# Debian's GCC and Highway for any such processor, and the newest for that of Grace and Graviton 4.
do_aarch64() {
  local prefix
  install_packages .ci/aarch64.txt
  unpack_arm_libraries "$PWD/build/arm64"
  QEMU_SET_ENV=GCONV_PATH=$PWD/build/arm64/usr/lib/aarch64-linux-gnu/gconv \
    test_on_arm aarch64 aarch64-linux-gnu-g++ /usr/aarch64-linux-gnu generic cortex-a72
  prefix=$(conda_prefix aarch64 gxx_linux-aarch64 sysroot_linux-aarch64=2.39 libhwy)
  local sysroot=$prefix/aarch64-conda-linux-gnu/sysroot
  QEMU_SET_ENV=GCONV_PATH=$sysroot/lib64/gconv \
    test_on_arm neoverse-v2 "$prefix/bin/aarch64-conda-linux-gnu-g++" "$sysroot" \
    neoverse-v2 max,sve128=on,pauth-impdef=on \
    -DHEADRACE_highway_INCLUDE_DIR="$prefix/include"
}

do_release() {
  "$(conda_prefix actionlint actionlint)/bin/actionlint"
  scripts/wheel
}
