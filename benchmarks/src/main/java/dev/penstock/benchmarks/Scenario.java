package dev.penstock.benchmarks;

import dev.penstock.benchmarks.rig.Rig;
import java.util.concurrent.Callable;
import picocli.CommandLine.Mixin;

/** A benchmark of whole servers, which exits with 0 unless it throws. */
abstract class Scenario implements Callable<Integer> {
    @Mixin
    final Rig rig = new Rig();

    abstract void run() throws Exception;

    @Override
    public final Integer call() throws Exception {
        run();
        return 0;
    }
}
