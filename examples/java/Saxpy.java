// Describes the first OpenCL device and computes y = a * x + y on it, with LWJGL 2 (Debian's liblwjgl-java).
//
//     scoria run java -cp /usr/share/java/lwjgl.jar -Djava.library.path=/usr/lib/jni examples/java/Saxpy.java

import static org.lwjgl.opencl.CL10.*;

import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.util.Arrays;
import java.util.List;
import org.lwjgl.BufferUtils;
import org.lwjgl.LWJGLException;
import org.lwjgl.PointerBuffer;
import org.lwjgl.opencl.*;

public class Saxpy {
    private static final int COUNT = 1000;
    private static final String SOURCE = String.join("\n",
        "kernel void saxpy(float a, global const float *x, global float *y) {",
        "    size_t i = get_global_id(0);",
        "    y[i] += a * x[i];",
        "}");

    public static void main(String[] arguments) throws LWJGLException {
        CL.create();
        CLPlatform platform = CLPlatform.getPlatforms().get(0);
        CLDevice device = platform.getDevices(CL_DEVICE_TYPE_ALL).get(0);
        System.out.println("Platform: " + platform.getInfoString(CL_PLATFORM_NAME));
        System.out.println("Device: " + device.getInfoString(CL_DEVICE_NAME));
        System.out.println("Address bits: " + device.getInfoInt(CL_DEVICE_ADDRESS_BITS));
        System.out.println("Work-item sizes: " + Arrays.toString(device.getInfoSizeArray(CL_DEVICE_MAX_WORK_ITEM_SIZES)));

        IntBuffer status = BufferUtils.createIntBuffer(1);
        CLContext context = CLContext.create(platform, List.of(device), status);
        CLCommandQueue queue = checked(clCreateCommandQueue(context, device, 0, status), status);
        CLProgram program = checked(clCreateProgramWithSource(context, SOURCE, status), status);
        Util.checkCLError(clBuildProgram(program, device, "", null));
        CLKernel kernel = checked(clCreateKernel(program, "saxpy", status), status);

        FloatBuffer x = BufferUtils.createFloatBuffer(COUNT);
        FloatBuffer y = BufferUtils.createFloatBuffer(COUNT);
        for (int i = 0; i < COUNT; i++) {
            x.put(i, i);
            y.put(i, 1);
        }
        CLMem xBuffer = checked(clCreateBuffer(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, x, status), status);
        CLMem yBuffer = checked(clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, y, status), status);

        kernel.setArg(0, 2.0f).setArg(1, xBuffer).setArg(2, yBuffer);
        PointerBuffer size = BufferUtils.createPointerBuffer(1).put(0, COUNT);
        Util.checkCLError(clEnqueueNDRangeKernel(queue, kernel, 1, null, size, null, null, null));
        Util.checkCLError(clEnqueueReadBuffer(queue, yBuffer, CL_TRUE, 0, y, null, null));

        double sum = 0;
        for (int i = 0; i < COUNT; i++) {
            sum += y.get(i);
        }
        System.out.println("Sum: " + (long) sum);

        // LWJGL releases a context's objects with it.
        clReleaseContext(context);
        CL.destroy();
    }

    private static <T> T checked(T object, IntBuffer status) {
        Util.checkCLError(status.get(0));
        return object;
    }
}
