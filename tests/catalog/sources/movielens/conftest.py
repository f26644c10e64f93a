import pytest

MOVIES = """movieId,title,genres
1,Toy Story (1995),Animation|Children
2,Jumanji (1995),Adventure
58,"Postman, The (Postino, Il) (1994)",Comedy|Drama
838,Emma (1996),Romance
26958,Emma (1996),(no genres listed)
"""
RATINGS = """userId,movieId,rating,timestamp
1,1,4.0,1000
1,58,2.5,2000
5,1,5.0,3000
5,26958,0.5,4000
"""


@pytest.fixture
def folder(tmp_path, db):
    """Write a data set's folder. A file given as None is left out."""

    def write(name="small", movies=MOVIES, ratings=RATINGS, **others):
        path = tmp_path / name
        path.mkdir(exist_ok=True)
        for stem, content in {"movies": movies, "ratings": ratings, **others}.items():
            if content is not None:
                file = path / (stem if "." in stem else f"{stem}.csv")
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return str(path)

    return write
