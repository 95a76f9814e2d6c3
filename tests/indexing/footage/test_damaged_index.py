import shutil


def test_a_damaged_index_is_reported_until_it_is_rebuilt(hall, admin_client, work):
    def damage():
        return admin_client.get("/api/v1/videos/").json()["results"][0]["damage"]

    shutil.rmtree(hall.cache_folder)
    assert damage() == ""
    path = next(hall.forest.folder.glob("*.segment"))
    content = path.read_bytes()
    path.unlink()
    assert damage() == "Its index is missing."
    path.write_bytes(content[:-1] + bytes([content[-1] ^ 1]))
    assert [damage(), damage()] == ["Its index is damaged."] * 2
    assert "Its index is damaged." in admin_client.get("/admin/indexing/video/").text
    admin_client.post(f"/api/v1/videos/{hall.pk}/reindex/")
    work()
    assert damage() == ""
