// What scale.c does, through JNA.
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import java.nio.file.Files;
import java.nio.file.Path;

class Scale {
  static final NativeLibrary OPENCL = NativeLibrary.getInstance("OpenCL");
  static final long COPY_HOST_POINTER = 32;

  static int call(String name, Object... arguments) {
    return OPENCL.getFunction(name).invokeInt(arguments);
  }

  static Pointer create(String name, Object... arguments) {
    return OPENCL.getFunction(name).invokePointer(arguments);
  }

  public static void main(String[] words) throws Exception {
    Pointer[] platform = {null};
    Pointer[] device = {null};
    call("clGetPlatformIDs", 1, platform, null);
    call("clGetDeviceIDs", platform[0], 0xFFFFFFFFL, 1, device, null);
    Pointer context = create("clCreateContext", null, 1, device, null, null, null);
    Pointer queue = create("clCreateCommandQueue", context, device[0], 0L, null);
    String[] texts = {Files.readString(Path.of(words[0]))};
    Pointer program = create("clCreateProgramWithSource", context, 1, texts, null, null);
    if (call("clBuildProgram", program, 1, device, "-DFACTOR=3", null, null) != 0) System.exit(1);

    float[] values = {0, 1, 2, 3};
    Pointer kernel = create("clCreateKernel", program, "work", null);
    Pointer buffer = create("clCreateBuffer", context, COPY_HOST_POINTER, 16L, values, null);
    call("clSetKernelArg", kernel, 0, 8L, new Pointer[] {buffer});
    call("clEnqueueNDRangeKernel", queue, kernel, 1, null, new long[] {4}, null, 0, null, null);
    call("clEnqueueReadBuffer", queue, buffer, 1, 0L, 16L, values, 0, null, null);
    System.out.printf("%.0f %.0f %.0f %.0f%n", values[0], values[1], values[2], values[3]);
  }
}
