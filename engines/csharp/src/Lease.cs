using System;

namespace Freshet;

/// <summary>Lends out memory of the C library, until it takes all of it back.</summary>
internal sealed class Lender
{
    private readonly string rule;

    public Lender(string rule) => this.rule = rule;

    /// <summary>Is kept from its finalizer for as long as a lease is in use.</summary>
    public ClientHandle? Owner { get; set; }

    public long Round { get; private set; }

    public void Recall() => Round++;

    public Exception Overdue() => new InvalidOperationException(rule);
}

/// <summary>Turns a late read of C's memory into an exception.</summary>
internal readonly struct Lease
{
    private readonly Lender? lender;
    private readonly long round;

    public Lease(Lender lender)
    {
        this.lender = lender;
        round = lender.Round;
    }

    public void Check()
    {
        if (lender != null && lender.Round != round) throw lender.Overdue();
    }

    /// <summary>Passes on what was read, which the client has to outlive.</summary>
    public T Keep<T>(T result)
    {
        GC.KeepAlive(lender);
        return result;
    }
}
