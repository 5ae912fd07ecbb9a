// rustc --edition 2021 scale.rs -l gpuarray -L "$PREFIX/lib" -C link-arg=-Wl,-rpath,"$PREFIX/lib"
use std::ffi::{c_void, CStr};
use std::mem::size_of_val;
use std::os::raw::{c_char, c_int, c_uint};
use std::ptr::{addr_of, null, null_mut};

const GA_BUFFER: c_int = -1;
const GA_FLOAT: c_int = 11;
const GA_SIZE: c_int = 24;
const GA_BUFFER_INIT: c_int = 4;

const SOURCE: &str = r#"
#include "cluda.h"
KERNEL void scale(ga_size n, float factor, GLOBAL_MEM float *x) {
  ga_size i = ga_global_id(0);
  if (i < n) x[i] *= factor;
}"#;

type Handle = *mut c_void;

// Each has the layout of its C type, and releases what it holds.
#[repr(transparent)]
struct Context(Handle);
#[repr(transparent)]
struct Buffer(Handle);
#[repr(C)]
struct Kernel(Handle, Handle);

#[rustfmt::skip]
extern "C" {
    fn gpucontext_open(context: *mut Context, device: *const c_char) -> c_int;
    fn gpucontext_deref(context: Handle);
    fn gpucontext_error(context: Handle, code: c_int) -> *const c_char;
    fn gpudata_alloc(context: Handle, size: usize, data: *const c_void, flags: c_int,
                     code: *mut c_int) -> Buffer;
    fn gpudata_read(host: *mut c_void, buffer: Handle, offset: usize, size: usize) -> c_int;
    fn gpudata_release(buffer: Handle);
    fn GpuKernel_init(kernel: *mut Kernel, context: Handle, count: c_uint,
                      sources: *const *const c_char, lengths: *const usize, name: *const c_char,
                      type_count: c_uint, types: *const c_int, flags: c_int,
                      log: *mut *mut c_char) -> c_int;
    fn GpuKernel_sched(kernel: *mut Kernel, n: usize, grid: *mut usize, block: *mut usize) -> c_int;
    fn GpuKernel_call(kernel: *mut Kernel, dimensions: c_uint, grid: *const usize,
                      block: *const usize, shared: usize, arguments: *const *const c_void) -> c_int;
    fn GpuKernel_clear(kernel: *mut Kernel);
}

impl Drop for Context {
    fn drop(&mut self) {
        unsafe { gpucontext_deref(self.0) }
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        unsafe { gpudata_release(self.0) }
    }
}

impl Drop for Kernel {
    fn drop(&mut self) {
        unsafe { GpuKernel_clear(self) }
    }
}

fn check(code: c_int) -> Result<(), String> {
    if code == 0 {
        return Ok(());
    }
    let message = unsafe { CStr::from_ptr(gpucontext_error(null_mut(), code)) };
    Err(message.to_string_lossy().into_owned())
}

#[rustfmt::skip]
fn scale(values: &mut [f32], factor: f32) -> Result<(), String> {
    let (n, bytes) = (values.len(), size_of_val(values));
    let (mut context, mut kernel) = (Context(null_mut()), Kernel(null_mut(), null_mut()));
    let (mut code, mut grid, mut block) = (0, 0, 0);
    let types = [GA_SIZE, GA_FLOAT, GA_BUFFER];
    unsafe {
        check(gpucontext_open(&mut context, null()))?;
        let x = gpudata_alloc(context.0, bytes, values.as_ptr().cast(), GA_BUFFER_INIT, &mut code);
        check(code)?;
        check(GpuKernel_init(&mut kernel, context.0, 1, &SOURCE.as_ptr().cast(), &SOURCE.len(),
                             b"scale\0".as_ptr().cast(), 3, types.as_ptr(), 0, null_mut()))?;
        // A number goes by its address, and a buffer as its handle.
        let arguments = [addr_of!(n).cast(), addr_of!(factor).cast(), x.0 as *const c_void];
        check(GpuKernel_sched(&mut kernel, n, &mut grid, &mut block))?;
        check(GpuKernel_call(&mut kernel, 1, &grid, &block, 0, arguments.as_ptr()))?;
        check(gpudata_read(values.as_mut_ptr().cast(), x.0, 0, bytes))
    }
}

fn main() -> Result<(), String> {
    let n = 1000;
    let mut values: Vec<f32> = (0..n).map(|i| i as f32).collect();
    scale(&mut values, 3.0)?;
    let right = (0..n).filter(|&i| values[i] == 3.0 * i as f32).count();
    println!("{right} of {n} results are right");
    assert_eq!(right, n);
    Ok(())
}
