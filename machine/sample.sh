#!/bin/sh
# Makes sample.txtar with "gdriver snapshot". It needs the reference tools. CUDA and ROCm
# are put in their usual places inside a private mount namespace, so no system folder changes.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
tools=${OFFLOAD_TOOLS:-$HOME/.cache/offload-tools}
llvm=${LLVM:-/usr/lib/llvm-22}

if [ $# -eq 0 ]; then
	stage=$(mktemp -d)
	trap 'rm -rf "$stage"' EXIT
	go build -C "$here/.." -o "$stage/gdriver" ./cmd/gdriver
	unshare --map-root-user --mount "$0" "$stage"
	cp "$stage/sample.txtar" "$here/sample.txtar"
	exit
fi
stage=$1

# Links are followed, and files are emptied unless clang reads them.
mirror() {
	mkdir -p "$2"
	(cd "$1" && find -L . -maxdepth 3 -type d -exec mkdir -p "$2/{}" \; &&
		find -L . -maxdepth 3 -type f -printf '%p\0' | (cd "$2" && xargs -0 touch))
}
mirror "$tools/cuda" "$stage/local/cuda"
mirror "$tools/rocm" "$stage/opt/rocm"
chmod +x "$stage"/local/cuda/bin/*
cp "$tools/cuda/include/cuda.h" "$stage/local/cuda/include/"
cp "$tools/rocm/share/hip/version" "$stage/opt/rocm/share/hip/"
mkdir -p "$stage/local/bin" "$stage/local/include" "$stage/home/user/project"

# Debian has no package of the OpenMP GPU runtimes. Empty files plan the same.
mkdir -p "$stage/lib/nvptx64-nvidia-cuda" "$stage/lib/amdgcn-amd-amdhsa"
(cd "$stage/lib" && touch nvptx64-nvidia-cuda/libomptarget-nvptx.bc nvptx64-nvidia-cuda/libompdevice.a \
	amdgcn-amd-amdhsa/libomptarget-amdgpu.bc amdgcn-amd-amdhsa/libompdevice.a)

mount --bind "$stage/home" /home
mount --bind "$stage/local" /usr/local
mount --bind "$stage/opt" /opt
mount -t overlay -o "lowerdir=$stage/lib:$llvm/lib" overlay "$llvm/lib"
cd /home/user/project
env -i PATH=/usr/local/bin:/usr/bin:/bin HOME=/home/user "$stage/gdriver" snapshot -o "$stage/sample.txtar"
