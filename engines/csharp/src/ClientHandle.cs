using System;
using System.Runtime.InteropServices;

namespace Freshet;

/// <summary>Owns the C client, which ends even if nobody disposes of it.</summary>
internal sealed class ClientHandle : SafeHandle
{
    public ClientHandle() : base(IntPtr.Zero, ownsHandle: true) { }

    /// <summary>What the C client gives back to the prediction's callback.</summary>
    public GCHandle Predictor { get; set; }

    public override bool IsInvalid => handle == IntPtr.Zero;

    protected override bool ReleaseHandle()
    {
        Native.freshet_client_destroy(handle);
        if (Predictor.IsAllocated) Predictor.Free();
        return true;
    }
}
