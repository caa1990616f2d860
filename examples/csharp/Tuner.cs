// Finds the pitch of a tone, through P/Invoke. Put gpuship's library beside the program:
//
//     mcs Tuner.cs && mono Tuner.exe
using System;
using System.Linq;
using System.Runtime.InteropServices;
using System.Text;

[StructLayout(LayoutKind.Sequential)]
struct FftDesc
{
    public uint StructSize, Flags;
    public int Kind, Precision, Scaling, Backend, InputMemory, OutputMemory;
    public long Length0, Length1, Length2, MaxBatch;
    // The struct may end early: gpuship takes the fields that are left out as zero.
}

// Handles may be destroyed in any order and on any thread, so finalisers can do it.
abstract class GpuHandle : SafeHandle
{
    protected GpuHandle() : base(IntPtr.Zero, true) { }
    public override bool IsInvalid => handle == IntPtr.Zero;
}

sealed class Context : GpuHandle
{
    protected override bool ReleaseHandle() => Gpu.gpu_context_destroy(handle) == 0;
}

sealed class FftPlan : GpuHandle
{
    protected override bool ReleaseHandle() => Gpu.gpu_fft_destroy(handle) == 0;
}

static class Gpu
{
    public const int RealToComplex = 1, Forward = -1;
    const string Library = "gpuship";

    [DllImport(Library)] public static extern int gpu_available();
    [DllImport(Library)] public static extern int gpu_context_create(IntPtr desc, out Context context);
    [DllImport(Library)] public static extern int gpu_context_destroy(IntPtr context);
    [DllImport(Library)] public static extern int gpu_fft_create(Context context, ref FftDesc desc, out FftPlan plan);
    [DllImport(Library)] public static extern int gpu_fft_destroy(IntPtr plan);
    [DllImport(Library)]
    public static extern int gpu_fft_execute(FftPlan plan, int direction, long batch,
        float[] input, ulong inputBytes, [Out] float[] output, ulong outputBytes);
    // Not `string`, which the runtime would free.
    [DllImport(Library)] static extern IntPtr gpu_last_error_message();

    public static string LastError()
    {
        IntPtr text = gpu_last_error_message();
        var bytes = Enumerable.Range(0, int.MaxValue).Select(at => Marshal.ReadByte(text, at));
        return Encoding.UTF8.GetString(bytes.TakeWhile(value => value != 0).ToArray());
    }

    public static void Check(int status)
    {
        if (status != 0) throw new InvalidOperationException(LastError());
    }
}

static class Tuner
{
    const int Rate = 8000;

    static void Main()
    {
        if (Gpu.gpu_available() == 0)
        {
            Console.WriteLine("The GPU is off: " + Gpu.LastError());
            return;
        }
        float[] tone = Enumerable.Range(0, Rate).Select(at => (float)Math.Sin(2 * Math.PI * 440 * at / Rate)).ToArray();
        var bins = new float[Rate + 2];
        var desc = new FftDesc { StructSize = (uint)Marshal.SizeOf<FftDesc>(), Kind = Gpu.RealToComplex, Length0 = Rate };
        Gpu.Check(Gpu.gpu_context_create(IntPtr.Zero, out Context context));
        Gpu.Check(Gpu.gpu_fft_create(context, ref desc, out FftPlan plan));
        Gpu.Check(Gpu.gpu_fft_execute(plan, Gpu.Forward, 1, tone, 4 * (ulong)tone.Length, bins, 4 * (ulong)bins.Length));
        int pitch = Enumerable.Range(0, bins.Length / 2)
            .OrderBy(bin => bins[2 * bin] * bins[2 * bin] + bins[2 * bin + 1] * bins[2 * bin + 1]).Last();
        Console.WriteLine($"The pitch is {pitch} Hz");
    }
}
