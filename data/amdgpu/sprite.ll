; A sprite's vertex shader with five varyings, of which two need a slot.
target triple = "amdgcn--"

define amdgpu_vs void @main(float inreg %scale, float %x, float %y, float %u, float %v) {
entry:
  %0 = alloca [4 x float], align 4, addrspace(5)
  %1 = fmul float %x, %scale
  %2 = fmul float %y, %scale
  call void @llvm.amdgcn.exp.f32(i32 12, i32 15, float %1, float %2, float 0.0, float 1.0, i1 true, i1 false)
  ; A white tint.
  call void @llvm.amdgcn.exp.f32(i32 32, i32 15, float 1.0, float 1.0, float 1.0, float 1.0, i1 false, i1 false)
  ; Two sets of texture coordinates; the second has a layer too.
  call void @llvm.amdgcn.exp.f32(i32 33, i32 3, float %u, float %v, float undef, float undef, i1 false, i1 false)
  %3 = fadd float %u, %v
  call void @llvm.amdgcn.exp.f32(i32 34, i32 7, float %u, float %v, float %3, float undef, i1 false, i1 false)
  ; The screen position, and a fog factor of zero.
  call void @llvm.amdgcn.exp.f32(i32 35, i32 3, float %1, float %2, float undef, float undef, i1 false, i1 false)
  call void @llvm.amdgcn.exp.f32(i32 36, i32 1, float 0.0, float undef, float undef, float undef, i1 false, i1 false)
  ret void
}

declare void @llvm.amdgcn.exp.f32(i32, i32, float, float, float, float, i1, i1)
