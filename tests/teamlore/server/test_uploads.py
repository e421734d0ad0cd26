import os

from django.core.files.uploadedfile import SimpleUploadedFile


def test_a_large_file_in_a_form_is_whole_and_has_no_name_on_disk(rf):
    content = os.urandom(3 * 2**20)
    file = rf.post("/", {"file": SimpleUploadedFile("rules.md", content)}).FILES["file"]
    assert (file.name, file.read()) == ("rules.md", content)
    assert os.fstat(file.fileno()).st_nlink == 0
