namespace Freshet;

/// <summary>What a poll gives. FreshetEventType says which members each type has.</summary>
public readonly unsafe struct FreshetEvent
{
    private readonly RawEvent raw;
    private readonly Lease lease;

    internal FreshetEvent(in RawEvent raw, string? name, Lease lease)
    {
        this.raw = raw;
        this.lease = lease;
        Name = name;
    }

    public FreshetEventType Type => raw.type;

    /// <summary>The server's, for entities and messages.</summary>
    public uint Tick => raw.tick;

    public ulong Entity => raw.entity;

    /// <summary>Bit i stands for the kind's field i.</summary>
    public ulong ChangedFields => raw.changed_fields;

    public bool Moved => raw.moved != 0;

    /// <summary>Of a welcome or a reset: this is the same player as before.</summary>
    public bool Resumed => raw.resumed != 0;

    public string? Name { get; }

    /// <summary>Allocates. Read it before the next poll.</summary>
    public string? Text
    {
        get
        {
            lease.Check();
            return lease.Keep(Utf8.Read(raw.text));
        }
    }

    public FreshetValue Value => new(raw.value, lease);

    /// <summary>Of an answer, and of an error that ends a call.</summary>
    public ulong Call => raw.call;
}
