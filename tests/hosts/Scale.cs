// What scale.c does, through P/Invoke.
using System;
using System.IO;
using System.Runtime.InteropServices;
using P = System.IntPtr;

static class Scale {
  const string Cl = "OpenCL";
  [DllImport(Cl)] static extern int clGetPlatformIDs(int room, out P platform, P count);
  [DllImport(Cl)] static extern int clGetDeviceIDs(P platform, long type, int room, out P device, P count);
  [DllImport(Cl)] static extern P clCreateContext(P properties, int count, ref P device, P notify, P user, P error);
  [DllImport(Cl)] static extern P clCreateCommandQueue(P context, P device, long properties, P error);
  [DllImport(Cl)] static extern P clCreateProgramWithSource(P context, int count, string[] texts, P lengths, P error);
  [DllImport(Cl)] static extern int clBuildProgram(P program, int count, ref P device, string options, P notify, P user);
  [DllImport(Cl)] static extern P clCreateKernel(P program, string name, P error);
  [DllImport(Cl)] static extern P clCreateBuffer(P context, long flags, long size, float[] values, P error);
  [DllImport(Cl)] static extern int clSetKernelArg(P kernel, int position, long size, ref P value);
  [DllImport(Cl)] static extern int clEnqueueNDRangeKernel(P queue, P kernel, int dimensions, P offset, ref long items, P group, int count, P events, P done);
  [DllImport(Cl)] static extern int clEnqueueReadBuffer(P queue, P buffer, int blocking, long offset, long size, [Out] float[] values, int count, P events, P done);

  static int Main(string[] words) {
    P none = P.Zero, platform, device;
    clGetPlatformIDs(1, out platform, none);
    clGetDeviceIDs(platform, 0xFFFFFFFF, 1, out device, none);
    P context = clCreateContext(none, 1, ref device, none, none, none);
    P queue = clCreateCommandQueue(context, device, 0, none);
    P program = clCreateProgramWithSource(context, 1, new[] { File.ReadAllText(words[0]) }, none, none);
    if (clBuildProgram(program, 1, ref device, "-DFACTOR=3", none, none) != 0) return 1;

    const long CopyHostPointer = 32;
    float[] values = { 0, 1, 2, 3 };
    long items = values.Length;
    P kernel = clCreateKernel(program, "work", none);
    P buffer = clCreateBuffer(context, CopyHostPointer, 4 * items, values, none);
    clSetKernelArg(kernel, 0, P.Size, ref buffer);
    clEnqueueNDRangeKernel(queue, kernel, 1, none, ref items, none, 0, none, none);
    clEnqueueReadBuffer(queue, buffer, 1, 0, 4 * items, values, 0, none, none);
    Console.WriteLine(string.Join(" ", values));
    return 0;
  }
}
