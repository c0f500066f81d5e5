namespace Freshet;

/// <summary>
/// Advances the body by one tick under the input, by the same rules as the server.
/// </summary>
public delegate void FreshetPredict(FreshetBody body, FreshetValue input);

/// <summary>The player's own entity while the library replays input over it.</summary>
public readonly unsafe ref struct FreshetBody
{
    private readonly RawBody* raw;
    private readonly Predictor predictor;

    internal FreshetBody(RawBody* raw, Predictor predictor)
    {
        this.raw = raw;
        this.predictor = predictor;
    }

    public ref FreshetPoint Position => ref raw->position;

    public ref FreshetPoint Velocity => ref raw->velocity;

    /// <summary>NaN. Set it to turn the avatar.</summary>
    public ref double FacingRadians => ref raw->facing_radians;

    public ulong Entity => raw->entity;

    /// <summary>The one being stepped.</summary>
    public uint Tick => raw->tick;

    /// <summary>This tick has been stepped before, so play no sound for it.</summary>
    public bool Replay => raw->replay != 0;

    /// <summary>Set it, and the way to Position is not drawn.</summary>
    public bool Teleported
    {
        get => raw->teleported != 0;
        set => raw->teleported = (byte)(value ? 1 : 0);
    }

    public FreshetValue Fields => new(raw->fields, new Lease(predictor.Lender));

    /// <summary>False unless the field is predicted and the value fits it.</summary>
    public bool Set(string field, FreshetArg value)
    {
        byte[] buffer = Writer.Reserve(ref predictor.Buffer, field, value);
        fixed (byte* room = buffer)
        {
            var writer = new Writer(room, buffer.Length);
            return Native.freshet_body_set(raw, writer.Text(field), writer.Value(value)) != 0;
        }
    }
}
