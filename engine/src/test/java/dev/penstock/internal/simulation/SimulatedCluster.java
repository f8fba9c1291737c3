package dev.penstock.internal.simulation;

import com.google.common.io.ByteStreams;
import dev.penstock.PenstockException;
import dev.penstock.internal.exec.duckdb.PlanExecutor;
import dev.penstock.internal.meta.store.NodeLiveness;
import dev.penstock.internal.parts.replica.PeerService;
import dev.penstock.spi.ByteRange;
import dev.penstock.spi.FileChecksum;
import dev.penstock.spi.Host;
import dev.penstock.spi.PartId;
import dev.penstock.spi.Peers;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;

/** Three machines, the network between them, and the sessions that say which of them are alive. */
final class SimulatedCluster implements AutoCloseable {
    /** What the rest of the cluster does while one node stands still. */
    interface Meanwhile {
        void othersAct(Replica frozen, boolean takeOver);
    }

    static final List<String> ONE_SHARD = List.of("01", "01", "01");

    private final List<String> shards;
    private final MemoryStore store;
    private final Random random;
    private final Meanwhile meanwhile;
    private final List<Replica> replicas = new ArrayList<>();
    private boolean faulty;

    SimulatedCluster(
            Path root, Defect defect, PlanExecutor executor, InstantSource clock, Random random, Meanwhile meanwhile)
            throws IOException {
        this(root, ONE_SHARD, defect, executor, clock, random, meanwhile);
    }

    /** @param shards that of each machine */
    SimulatedCluster(
            Path root,
            List<String> shards,
            Defect defect,
            PlanExecutor executor,
            InstantSource clock,
            Random random,
            Meanwhile meanwhile)
            throws IOException {
        this.shards = shards;
        this.store = new MemoryStore(defect);
        this.random = random;
        this.meanwhile = meanwhile;
        for (int index = 0; index < 3; index++) {
            replicas.add(new Replica(index, Files.createDirectory(root.resolve("r" + index)), defect, executor, clock));
        }
    }

    List<Replica> replicas() {
        return replicas;
    }

    MemoryStore store() {
        return store;
    }

    void setFaulty(boolean faulty) {
        this.faulty = faulty;
    }

    private boolean happens(int oneIn) {
        return faulty && random.nextInt(oneIn) == 0;
    }

    @Override
    public void close() {
        replicas.forEach(Replica::close);
    }

    final class Replica extends SimulatedNode implements NodeLiveness, Peers {
        private final int index;
        private final Host.Profile profile;
        private boolean cutOff;
        private boolean frozen;
        private boolean deaf;

        Replica(int index, Path root, Defect defect, PlanExecutor executor, InstantSource clock) {
            super(root, new Faults(), defect, store, executor, clock);
            this.index = index;
            this.profile =
                    new Host.Profile("c", shards.get(index), "r" + index, false, Map.of(), "http://r" + index, 0);
            whenFrozen(this::freezeAtCommit);
        }

        int index() {
            return index;
        }

        void start() {
            start(profile, this, this);
        }

        boolean isFrozen() {
            return frozen;
        }

        void setCutOff(boolean cutOff) {
            this.cutOff = cutOff;
        }

        /** It answers no peer, while its session still says that it is alive. */
        void setDeaf(boolean deaf) {
            this.deaf = deaf;
        }

        @Override
        boolean isCutOff() {
            return cutOff;
        }

        @Override
        void freezeAtCommit() {
            freeze(true);
        }

        /** The store moves on under a node that is reading all of it. */
        @Override
        void whileListing(String path) {
            if (path.equals("/parts") && happens(3)) {
                freeze(false);
            }
        }

        private void freeze(boolean takenOver) {
            if (replicas.stream().noneMatch(Replica::isFrozen)) {
                frozen = true;
                try {
                    meanwhile.othersAct(this, takenOver);
                } finally {
                    frozen = false;
                }
            }
        }

        /** The doubt then lasts until the node is connected again. */
        @Override
        void afterLostReply() {
            cutOff = happens(3);
        }

        @Override
        public void register(String name, String holder) {}

        @Override
        public boolean isLive(String name) {
            return replicas.stream().anyMatch(replica -> replica.profile.name().equals(name) && replica.answers());
        }

        private boolean answers() {
            return isRunning() && !cutOff && !frozen;
        }

        @Override
        public Duration storeOutage() {
            return cutOff ? Duration.ofMinutes(1) : Duration.ZERO;
        }

        @Override
        public long send(Host peer, PartId id, FileChecksum contents, Path file) throws IOException {
            Replica target = reach(peer);
            try (InputStream input = Files.newInputStream(file)) {
                long receipt = target.service().receive(id, contents, input);
                if (happens(25)) {
                    throw new IOException("The receipt was lost");
                }
                return receipt;
            } catch (Faults.PowerCut e) {
                target.cutPower();
                throw new IOException("The peer lost its power", e);
            } catch (PenstockException e) {
                throw new IOException(e);
            }
        }

        @Override
        public InputStream fetch(Host peer, PartId id) throws IOException {
            return reach(peer).service().open(id);
        }

        @Override
        public InputStream fetch(Host peer, PartId id, ByteRange range) throws IOException {
            InputStream bytes = reach(peer).service().open(id, range);
            return happens(25) ? ByteStreams.limit(bytes, range.length() / 2) : bytes;
        }

        @Override
        public void settle(Host peer) throws IOException {
            reach(peer).service().settle();
        }

        private PeerService service() {
            return new PeerService(
                    node().committer(), node().parts(), node().copies().underReplication());
        }

        private Replica reach(Host peer) throws IOException {
            return replicas.stream()
                    .filter(replica ->
                            replica.profile.name().equals(peer.name()) && replica.answers() && !replica.deaf && !cutOff)
                    .findFirst()
                    .orElseThrow(() -> new IOException("No answer"));
        }
    }
}
