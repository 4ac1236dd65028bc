import subprocess

import byname
from rolling_restart import ADD, Cluster, post
from server_process import PATIENCE, program


def test_a_rolling_restart_behind_haproxy_loses_no_call():
    with Cluster() as cluster, byname.connect(cluster.address, timeout=PATIENCE) as client:
        def plain_and_batched():
            assert post(cluster.address, ADD, a=1, b=2) == client[ADD](1, 2) == 3
            with client.batch() as batch:
                sums = [batch[ADD](i, 1) for i in range(20)]
            assert [each.result() for each in sums] == list(range(1, 21))
            return 22, 0

        def from_the_command():
            for words in ["call"], ["bench", "--duration=300ms", "--in-flight=16"]:
                subprocess.run([program("byname"), *words, cluster.address, ADD, "1", "2"],
                               check=True, stdout=subprocess.DEVNULL, timeout=4 * PATIENCE)
            return 2, 0

        made, lost = cluster.restart_under(cluster.load_by_id(), plain_and_batched,
                                           from_the_command)
        assert made > 2000 and lost == 0
