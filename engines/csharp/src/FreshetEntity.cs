namespace Freshet;

/// <summary>
/// An entity as of the last poll. Its fields last until the next, and the rest for good.
/// </summary>
public readonly struct FreshetEntity
{
    private readonly RawEntityState raw;
    private readonly Lease lease;

    internal FreshetEntity(in RawEntityState raw, string kind, Lease lease)
    {
        this.raw = raw;
        this.lease = lease;
        Kind = kind;
    }

    public ulong Id => raw.id;

    public string Kind { get; }

    public bool Owned => raw.owned != 0;

    /// <summary>What to draw now: smoothed, or predicted for the avatar.</summary>
    public FreshetPose Pose => raw.pose;

    /// <summary>What the server said, as of ConfirmedTick.</summary>
    public FreshetPose Confirmed => raw.confirmed;

    public uint ConfirmedTick => raw.confirmed_tick;

    /// <summary>A struct, as the server said it.</summary>
    public FreshetValue Fields => new(raw.fields, lease);

    /// <summary>The fields that go with Pose: predicted and smoothed where the game asks.</summary>
    public FreshetValue Shown => new(raw.shown, lease);
}

/// <summary>For foreach, which allocates nothing. The order is not fixed.</summary>
public struct FreshetEntities
{
    private readonly FreshetClient client;
    private readonly bool isVisible;
    private int next;

    internal FreshetEntities(FreshetClient client, bool isVisible)
    {
        (this.client, this.isVisible, next, Current) = (client, isVisible, 0, default);
    }

    public readonly int Count => client.CountEntities(isVisible);

    public FreshetEntity Current { get; private set; }

    public readonly FreshetEntities GetEnumerator() => this;

    public bool MoveNext()
    {
        bool found = client.TryGetEntityAt(isVisible, next++, out FreshetEntity entity);
        Current = entity;
        return found;
    }
}
