#!/usr/bin/env bash
# Needs Debian's llvm and binutils. In each library, `llvm-nm -C` finds `price` and `shop::rate(int)`.
set -euo pipefail
PATH=$(llvm-config --bindir):$PATH
out=$PWD
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT
rm -f ./*.a ./*.lib Shop
cd "$scratch"
long=a_name_that_no_header_has_room_for
source_of() { echo "define i32 @\"$1\"(i32 %k) nounwind { %r = sdiv i32 %k, $2 ret i32 %r }"; }
compile() {
  source_of price 2 | llc -filetype=obj -mtriple="$2" -o "price.$1"
  source_of "${3:-_ZN4shop4rateEi}" 5 | llc -filetype=obj -mtriple="$2" -o "$long.$1"
}

compile o x86_64-linux-gnu
ar rcsD "$out/gnu.a" price.o $long.o
ar rcsDT thin.a price.o && cp thin.a "$out"
source_of price 2 | llvm-as -o price.o
llvm-ar rcsD "$out/bitcode.a" price.o

for processor in arm64 x86_64; do
  compile o $processor-apple-macos11
  llvm-libtool-darwin -static -o $processor.a price.o $long.o
done
llvm-lipo -create arm64.a x86_64.a -output "$out/Shop"
chmod 644 "$out/Shop"

compile obj x86_64-windows-gnu
objcopy -O pe-bigobj-x86-64 price.obj
llvm-ar rcsD "$out/mingw.lib" price.obj $long.obj
compile obj i686-windows-msvc '?rate@shop@@YAHH@Z'
llvm-lib /out:msvc.lib price.obj $long.obj && cp msvc.lib "$out"
printf 'LIBRARY shop.dll\nEXPORTS\nprice\n' >shop.def
llvm-dlltool -m i386:x86-64 -d shop.def -l "$out/import.lib"
