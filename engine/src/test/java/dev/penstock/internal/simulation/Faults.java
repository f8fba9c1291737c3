package dev.penstock.internal.simulation;

import java.util.ArrayList;
import java.util.List;

/** Counts the steps that touch the disk, the store or Kafka's offsets, and makes one of them go wrong. */
final class Faults {
    enum Fault {
        NONE,
        /** Before the step takes effect. What was not synced is lost. */
        POWER_CUT,
        /** The step reports an error and has no effect. */
        FAILURE,
        /** The step takes effect and reports an error. */
        LOST_REPLY,
        /** The step reports an error, and a commit arrives at the store some time later. */
        LATE_ARRIVAL,
        /** The same, but the commit is sent again in vain, and arrives only after its sender has given up. */
        ARRIVAL_AFTER_GIVING_UP,
        /** Other work runs between the writing of a part and its commit. */
        OVERTAKEN
    }

    /** No product code catches an Error of its own kind, so it ends whatever was running. */
    static final class PowerCut extends Error {
        private static final long serialVersionUID = 1;
    }

    private final List<String> steps = new ArrayList<>();
    private Fault fault = Fault.NONE;
    private int faultyStep = -1;
    private boolean powerless;

    void arm(Fault fault, int stepsAhead) {
        this.fault = fault;
        this.faultyStep = steps.size() + stepsAhead;
    }

    Fault step(String name) {
        if (powerless) {
            throw new PowerCut();
        }
        Fault struck = steps.size() == faultyStep ? fault : Fault.NONE;
        steps.add(name);
        if (struck == Fault.POWER_CUT) {
            powerless = true;
            throw new PowerCut();
        }
        return struck;
    }

    void restorePower() {
        powerless = false;
    }

    List<String> steps() {
        return List.copyOf(steps);
    }
}
