using System;
using System.Runtime.InteropServices;

namespace Freshet;

/// <summary>
/// Plays any Freshet game. Use it from one thread at a time, and poll it every frame. Nothing runs
/// on another thread, and only Wait blocks.
/// </summary>
public sealed unsafe class FreshetClient : IDisposable
{
    private readonly ClientHandle handle;
    private readonly Predictor? predictor;
    private readonly Lender lender = new("What a client gives lasts only until its next poll.");
    private readonly Names names = new();
    private byte[] buffer = new byte[1024];
    private FreshetSchema? schema;

    /// <summary>A bad option or a server that is not there arrives as the event Closed.</summary>
    public FreshetClient(FreshetClientOptions options)
    {
        string? version = Utf8.Read(Native.freshet_version());
        if (version != Native.Version)
        {
            throw new DllNotFoundException($"freshet-client is {version}, not {Native.Version}.");
        }
        var texts = new byte[options.SizeBytes()];
        fixed (byte* room = texts)
        {
            RawClientOptions raw = options.Write(new Writer(room, texts.Length));
            GCHandle target = default;
            if (options.Predict != null)
            {
                // It is weak, since the game's step may refer to this client.
                predictor = new Predictor(options.Predict);
                target = GCHandle.Alloc(predictor, GCHandleType.Weak);
                raw.predict = Predictor.Function;
                raw.predict_data = (void*)GCHandle.ToIntPtr(target);
            }
            lender.Owner = handle = Native.freshet_client_create(&raw);
            handle.Predictor = target;
        }
    }

    public FreshetState State => Native.freshet_client_state(Handle);

    /// <summary>The player's name as the server holds it, or null when not logged in.</summary>
    public string? Name => Lease.Keep(names.Of(Native.freshet_client_name(Handle)));

    /// <summary>The zone that last welcomed the player. Null outside a cluster.</summary>
    public string? Zone => Lease.Keep(names.Of(Native.freshet_client_zone(Handle)));

    /// <summary>Whether the server saves this player.</summary>
    public bool Saved => Native.freshet_client_saved(Handle) != 0;

    /// <summary>Why the last call did not return Ok.</summary>
    public string Error => Lease.Keep(Utf8.Read(Native.freshet_client_error(Handle))!);

    /// <summary>The UDP socket, for your own event loop, or -1.</summary>
    public long Socket => Native.freshet_client_socket(Handle);

    public FreshetView View => Lease.Keep(*Native.freshet_client_view(Handle));

    public FreshetStats Stats => Lease.Keep(*Native.freshet_client_stats(Handle));

    /// <summary>Null until the event Connected.</summary>
    public FreshetSchema? Schema
    {
        get
        {
            RawSchema* raw = Native.freshet_client_schema(Handle);
            return raw == null ? null : schema ??= Lease.Keep(new FreshetSchema(raw));
        }
    }

    /// <summary>What to draw: the entities that exist at the moment that the poses show.</summary>
    public FreshetEntities Visible => new(this, isVisible: true);

    /// <summary>The entities in view, as of the newest state.</summary>
    public FreshetEntities Entities => new(this, isVisible: false);

    private Lease Lease => new(lender);

    private ClientHandle Handle => predictor is { IsRunning: true }
        ? throw new InvalidOperationException("A prediction's step must not call the client.")
        : handle;

    /// <summary>
    /// Gives the next event. Call it until it returns false, every frame. It throws what the
    /// prediction's step has thrown since the last poll.
    /// </summary>
    public bool Poll(out FreshetEvent next)
    {
        ClientHandle client = Handle;
        predictor?.Rethrow();
        lender.Recall();
        RawEvent* raw = Native.freshet_client_poll(client);
        next = raw == null ? default : new FreshetEvent(*raw, names.Of(raw->name), Lease);
        if (raw != null && next.Type == FreshetEventType.Connected) schema = null;
        return raw != null;
    }

    /// <summary>For programs with no frames: sleeps until a poll is worthwhile.</summary>
    public void Wait(int timeoutMs) =>
        Native.freshet_client_wait(Handle, (uint)Math.Max(timeoutMs, 0));

    /// <summary>False for an id that is not in view.</summary>
    public bool TryGetEntity(ulong id, out FreshetEntity entity) =>
        Describe(Native.freshet_client_entity(Handle, id), out entity);

    /// <summary>A null name asks the server to make one up.</summary>
    public FreshetResult Login(string? name, string? joinJson = null)
    {
        fixed (byte* room = Reserve(name, joinJson))
        {
            var writer = new Writer(room, buffer.Length);
            return Native.freshet_client_login(Handle, writer.Text(name), writer.Text(joinJson));
        }
    }

    /// <summary>Leaves after every command sent so far. Poll on until the event Closed.</summary>
    public void Leave() => Native.freshet_client_leave(Handle);

    /// <summary>
    /// Sends a command. It is applied once and in order, even across a reconnection.
    /// </summary>
    public FreshetResult Send(string op, FreshetArg args = default)
    {
        fixed (byte* room = Reserve(op, args))
        {
            var writer = new Writer(room, buffer.Length);
            return Native.freshet_client_send(Handle, writer.Text(op), writer.Value(args));
        }
    }

    public FreshetResult SendJson(string op, string json)
    {
        fixed (byte* room = Reserve(op, json))
        {
            var writer = new Writer(room, buffer.Length);
            return Native.freshet_client_send_json(Handle, writer.Text(op), writer.Text(json));
        }
    }

    /// <summary>
    /// Sends a command. After Ok, exactly one Answer or Error follows, with
    /// <paramref name="call"/>: any number of yours but 0.
    /// </summary>
    public FreshetResult Call(string op, FreshetArg args, ulong call)
    {
        fixed (byte* room = Reserve(op, args))
        {
            var writer = new Writer(room, buffer.Length);
            return Native.freshet_client_call(Handle, writer.Text(op), writer.Value(args), call);
        }
    }

    /// <summary>Sets what the player holds down. Members that are left out are zero.</summary>
    public FreshetResult Hold(FreshetArg input)
    {
        fixed (byte* room = Reserve(null, input))
        {
            return Native.freshet_client_hold(Handle, new Writer(room, buffer.Length).Value(input));
        }
    }

    /// <summary>Leaves at once, and does not wait for anything.</summary>
    public void Dispose()
    {
        lender.Recall();
        Handle.Dispose();
    }

    internal int CountEntities(bool isVisible) => (int)(isVisible
        ? Native.freshet_client_visible_count(Handle)
        : Native.freshet_client_entity_count(Handle));

    internal bool TryGetEntityAt(bool isVisible, int index, out FreshetEntity entity) => Describe(
        isVisible
            ? Native.freshet_client_visible_at(Handle, (UIntPtr)index)
            : Native.freshet_client_entity_at(Handle, (UIntPtr)index),
        out entity);

    private bool Describe(RawEntityState* raw, out FreshetEntity entity)
    {
        bool found = raw != null;
        entity = found ? new FreshetEntity(*raw, names.Of(raw->kind->name)!, Lease) : default;
        return found;
    }

    private byte[] Reserve(string? name, in FreshetArg value) =>
        Writer.Reserve(ref buffer, name, value);
}
