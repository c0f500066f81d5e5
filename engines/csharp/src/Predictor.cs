using System;
using System.Runtime.ExceptionServices;
using System.Runtime.InteropServices;

namespace Freshet;

/// <summary>Mono's ahead-of-time compiler and IL2CPP know this attribute by its name.</summary>
[AttributeUsage(AttributeTargets.Method)]
internal sealed class MonoPInvokeCallbackAttribute : Attribute
{
    public MonoPInvokeCallbackAttribute(Type type) => Type = type;

    public Type Type { get; }
}

/// <summary>Takes C's calls to the game's step, through one static method.</summary>
internal sealed unsafe class Predictor
{
    public byte[] Buffer = new byte[256];

    private static readonly RawPredict Callback = Step;

    private readonly FreshetPredict predict;
    private ExceptionDispatchInfo? failure;

    public Predictor(FreshetPredict predict) => this.predict = predict;

    public static IntPtr Function => Marshal.GetFunctionPointerForDelegate(Callback);

    public Lender Lender { get; } = new("A step's values last only until it returns.");

    public bool IsRunning { get; private set; }

    /// <summary>An exception cannot pass through C, so it is kept until here.</summary>
    public void Rethrow()
    {
        ExceptionDispatchInfo? kept = failure;
        failure = null;
        kept?.Throw();
    }

    [MonoPInvokeCallback(typeof(RawPredict))]
    private static void Step(RawBody* body, RawValue* input, void* data)
    {
        if (GCHandle.FromIntPtr((IntPtr)data).Target is not Predictor self) return;
        self.IsRunning = true;
        try
        {
            var held = new FreshetValue(*input, new Lease(self.Lender));
            self.predict(new FreshetBody(body, self), held);
        }
        catch (Exception exception)
        {
            self.failure ??= ExceptionDispatchInfo.Capture(exception);
        }
        self.Lender.Recall();
        self.IsRunning = false;
    }
}
