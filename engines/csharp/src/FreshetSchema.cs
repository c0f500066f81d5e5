using System.Collections.Generic;

namespace Freshet;

/// <summary>A copy of the game's schema, as far as a client has use for it.</summary>
public sealed class FreshetSchema
{
    internal unsafe FreshetSchema(RawSchema* raw)
    {
        Id = Utf8.Read(raw->id)!;
        (Version, TickRate, InputPerTick) =
            (raw->version, raw->tick_rate, raw->input_per_tick != 0);
        (Axes, Resolution) = (raw->axes, raw->resolution);
        (Gravity, Rotation) = (raw->gravity, raw->rotation != 0);
        var kinds = new List<FreshetKind>();
        for (RawKind* kind = raw->kinds; kind->name != null; kind++) kinds.Add(new(kind));
        Kinds = kinds;
        (Commands, Events) = (FreshetField.List(raw->commands), FreshetField.List(raw->events));
        (Input, Join) = (new(&raw->input), new(&raw->join));
    }

    public string Id { get; }
    public uint Version { get; }
    public uint TickRate { get; }
    public bool InputPerTick { get; }
    public uint Axes { get; }
    public uint Resolution { get; }
    public FreshetPoint Gravity { get; }
    public bool Rotation { get; }
    public IReadOnlyList<FreshetKind> Kinds { get; }
    public IReadOnlyList<FreshetField> Commands { get; }
    public IReadOnlyList<FreshetField> Events { get; }
    public FreshetField Input { get; }
    public FreshetField Join { get; }
}

public sealed class FreshetKind
{
    internal unsafe FreshetKind(RawKind* raw)
    {
        (Name, Role) = (Utf8.Read(raw->name)!, Utf8.Read(raw->role));
        (Speed, Radius, Fields) = (raw->speed, raw->radius, FreshetField.List(raw->fields));
    }

    public string Name { get; }
    public string? Role { get; }
    public double Speed { get; }
    public double Radius { get; }
    public IReadOnlyList<FreshetField> Fields { get; }
}

/// <summary>An entity's field, a struct's member, a command or an event.</summary>
public sealed class FreshetField
{
    internal unsafe FreshetField(RawField* raw)
    {
        (Name, Role, Type) = (Utf8.Read(raw->name), Utf8.Read(raw->role), raw->type);
        (MaxLength, Min, Max, Step) = (raw->max_length, raw->min, raw->max, raw->step);
        (Optional, OwnerOnly) = (raw->optional != 0, raw->owner_only != 0);
        (Predicted, Smoothed) = (raw->predicted != 0, raw->smoothed != 0);
        Members = List(raw->members);
        Item = raw->item == null ? null : new(raw->item);
        Answer = raw->answer == null ? null : new(raw->answer);
    }

    public string? Name { get; }
    public string? Role { get; }
    public FreshetType Type { get; }
    public uint MaxLength { get; }
    public double Min { get; }
    public double Max { get; }
    public double Step { get; }
    public bool Optional { get; }
    public bool OwnerOnly { get; }
    public bool Predicted { get; }
    public bool Smoothed { get; }
    public IReadOnlyList<FreshetField> Members { get; }
    public FreshetField? Item { get; }
    public FreshetField? Answer { get; }

    internal static unsafe List<FreshetField> List(RawField* raw)
    {
        var fields = new List<FreshetField>();
        for (; raw != null && raw->name != null; raw++) fields.Add(new(raw));
        return fields;
    }
}
