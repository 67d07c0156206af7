"""The graph in Elasticsearch. Only features that OpenSearch shares are used."""
