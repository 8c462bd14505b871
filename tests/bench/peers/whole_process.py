#!/usr/bin/python3
"""The jobs of `bitflock detect`, as a Python user would best do them. Prints name,group.

    whole_process.py table FILE.csv int8|float32
    whole_process.py graph FILE.edges
"""
import sys


def cluster_table(path: str, dtype: str) -> dict[str, int]:
    import numpy as np
    import pandas as pd
    from sklearn.cluster import SpectralClustering

    frame = pd.read_csv(path, dtype=dtype, na_filter=False)
    values = frame.to_numpy(np.float32)
    values -= values.mean(axis=0)
    products = values.T @ values
    scales = np.sqrt(np.diag(products))
    affinity = np.clip(products / np.outer(scales, scales), 1e-6, None)
    return dict(zip(frame.columns, SpectralClustering(2, affinity="precomputed", random_state=0).fit_predict(affinity)))


def cluster_graph(path: str) -> dict[str, int]:
    import igraph

    # The reader for numbered nodes is the fastest. Two rounds are Leiden's default.
    graph = igraph.Graph.Read_Edgelist(path, directed=False)
    return {str(node): group for node, group in enumerate(graph.community_leiden("modularity").membership)}


if __name__ == "__main__":
    groups = cluster_table(*sys.argv[2:]) if sys.argv[1] == "table" else cluster_graph(sys.argv[2])
    sys.stdout.write("name,group\n" + "".join(f"{name},{group}\n" for name, group in groups.items()))
